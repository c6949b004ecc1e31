// poolhall.hpp. It prints nothing unless something is wrong.

#include <array>
#include <list>
#include <map>
#include <poolhall.hpp>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#define REQUIRE(...) \
  ((__VA_ARGS__) ? void() : (std::fprintf(stderr, "line %d: %s\n", __LINE__, #__VA_ARGS__), std::abort()))

namespace {

template <class... Types>
constexpr bool none_is_copyable = (... && (!std::is_copy_constructible_v<Types> &&
                                           !std::is_copy_assignable_v<Types>));
static_assert(none_is_copyable<ph::pool<int>, ph::pool<int>::pointer, ph::recycling_pool<int>, ph::arena,
                               ph::frame, ph::ring, ph::scoped_mark, ph::scoped_tag, ph::resource<ph_arena>>);

template <class Exception, class Work>
bool throws(Work work) {
  try {
    (void)work();
  } catch (const Exception &) {
    return true;
  }
  return false;
}

int alive = 0;
bool refusing = false;

struct counted {
  std::unique_ptr<int> owned;
  std::vector<int> path;
  explicit counted(std::unique_ptr<int> given = nullptr) : owned(std::move(given)) {
    if (refusing) throw std::runtime_error("refused");
    alive++;
  }
  ~counted() {
    alive--;
  }
  void reset() {
    path.clear();
  }
};

void pool_forwards_arguments_and_survives_a_throw() {
  ph::pool<counted> pool({.max = 1});
  refusing = true;
  REQUIRE(throws<std::runtime_error>([&] { return pool.make(); }));
  refusing = false;
  auto object = pool.make(std::make_unique<int>(7));
  REQUIRE(*object->owned == 7 && !pool.try_make() && throws<std::bad_alloc>([&] { return pool.make(); }));
  ph::pool<counted> moved = std::move(pool);
  object.reset();
  REQUIRE(alive == 0 && moved.stats().in_use == 0);

  struct alignas(256) point {
    int x, y;
  };
  ph::pool<point> points;
  auto corner = points.make(1, 2);
  REQUIRE(corner->y == 2 && reinterpret_cast<uintptr_t>(corner.get()) % 256 == 0);
}

void recycled_objects_keep_their_capacity() {
  {
    ph::recycling_pool<counted> pool;
    refusing = true;
    REQUIRE(throws<std::runtime_error>([&] { return pool.acquire(); }) && pool.stats().in_use == 0);
    REQUIRE(throws<std::runtime_error>([] { return ph::recycling_pool<counted>({.prewarm = 1}); }));
    refusing = false;
    pool.acquire()->path.resize(100);
    auto again = pool.acquire();
    REQUIRE(alive == 1 && again->path.empty() && again->path.capacity() >= 100);
    REQUIRE(*ph::recycling_pool<int>().acquire() == 0);
  }
  REQUIRE(alive == 0);
}

struct missile : ph::pooled<missile> {
  counted part;
  virtual ~missile() = default;
};
struct larger : missile {
  char payload[500] = {};
};
struct alignas(128) aligned : missile {};
struct alignas(64) wide : ph::pooled<wide> {};

size_t missiles_out() {
  return ph_get_stats(missile::shared_pool()).in_use;
}

// It is made before main, and freed after.
struct early_object : ph::pooled<early_object> {};
const std::unique_ptr<early_object> early(new (std::nothrow) early_object);

void pooled_classes_get_the_right_memory() {
  REQUIRE(ph_get_stats(early_object::shared_pool()).in_use == 1);
  std::string name = ph_get_stats(missile::shared_pool()).name;
  REQUIRE(name.substr(name.size() - 9) == "::missile");
  std::vector<missile *> all = {new missile, new (std::nothrow) missile, new larger, new aligned,
                                new (std::nothrow) aligned};
  auto *row = new missile[3];
  alignas(missile) char place[sizeof(missile)];
  (new (place) missile)->~missile();
  REQUIRE(missiles_out() == 2 && reinterpret_cast<uintptr_t>(all[3]) % 128 == 0);
  refusing = true;
  REQUIRE(throws<std::runtime_error>([] { return new missile; }) &&
          throws<std::runtime_error>([] { return new aligned; }));
  REQUIRE(throws<std::runtime_error>([] { return new (std::nothrow) missile; }));
  refusing = false;
  std::thread([&] {
    for (missile *each : all) delete each;
  }).join();
  delete[] row;
  REQUIRE(missiles_out() == 0 && alive == 0);
  auto line = std::make_unique<wide>();
  REQUIRE(reinterpret_cast<uintptr_t>(line.get()) % 64 == 0 && ph_get_stats(wide::shared_pool()).in_use == 1);
}

void guards_undo_their_scope() {
  ph::arena arena;
  REQUIRE((*arena.make<std::array<int, 1>>(7))[0] == 7);
  arena.make<counted>();
  {
    ph::scoped_mark mark(arena);
    arena.make<counted>();
    REQUIRE(alive == 2);
  }
  REQUIRE(alive == 1);
  ph_tag_desc desc = {.name = "ai"};
  ph_tag *tag = ph_tag_create(&desc);
  {
    ph::scoped_tag scope(tag);
    std::vector<char> plan(1024);
    asm volatile("" : : "r"(plan.data()) : "memory");
#ifndef __SANITIZE_ADDRESS__
    REQUIRE(ph_get_stats(tag).in_use == 1024);
#endif
  }
  REQUIRE(!ph_tag_use(nullptr) && ph_get_stats(tag).in_use == 0);
}

template <class Source>
void containers_work_on(Source *source) {
  std::vector<int, ph::allocator<int, Source>> numbers(source);
  std::list<int, ph::allocator<int, Source>> queue(source);
  ph::resource memory(source);
  std::pmr::map<int, std::pmr::string> names(&memory);
  for (int i = 0; i < 1000; i++) numbers.push_back(i), queue.push_back(i), names[i].assign(i, 'x');
  REQUIRE(numbers[999] == queue.back() && names[999].size() == 999 && ph_get_stats(source).in_use >= 2000);
  REQUIRE(throws<std::bad_alloc>([&] { return numbers.get_allocator().allocate(SIZE_MAX / 2); }));
}

}  // namespace

int main() try {
  pool_forwards_arguments_and_survives_a_throw();
  recycled_objects_keep_their_capacity();
  pooled_classes_get_the_right_memory();
  guards_undo_their_scope();
  ph::pool<long[10]> nodes;
  ph_tag_desc desc = {};
  ph_tag *tag = ph_tag_create(&desc);
  containers_work_on(nodes.get());
  containers_work_on(ph::arena().get());
  containers_work_on(ph::frame().get());
  containers_work_on(tag);
  REQUIRE(alive == 0 && nodes.stats().in_use + ph_get_stats(tag).in_use == 0);
} catch (...) {
  return 1;
}
