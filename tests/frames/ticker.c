// Ticks 25 times, and fails if an argument or the result is lost on the way.

double tick(int a, int b, int c, int d, int e, int f, int g, double x, double y, float z);

int main(void) {
  for (int frame = 0; frame < 25; frame++) {
    if (tick(1, 2, 3, 4, 5, 6, 7, 0.5, 0.25, 1.5F) != 161.25) return 1;
  }
  return 0;
}
