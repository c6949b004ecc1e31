// usage: engine [marks]
// Two frame allocators move on in each of 30 steps. With an argument, every third step is marked as a frame.

#include <poolhall.h>

int main(int count, char **arguments) {
  (void)arguments;
  ph_frame *first = ph_frame_create(&(ph_frame_desc){0});
  ph_frame *second = ph_frame_create(&(ph_frame_desc){0});
  for (int step = 0; step < 30; step++) {
    ph_frame_next(first);
    ph_frame_next(second);
    if (count > 1 && step % 3 == 0) ph_frame_mark();
  }
  ph_frame_destroy(first);
  ph_frame_destroy(second);
  return 0;
}
