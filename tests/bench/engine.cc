// The engine's allocators beside std::pmr and Boost.Pool. Prints Markdown tables of nanoseconds a block,
// and then the targets. usage: engine [ROUNDS]

#include <algorithm>
#include <array>
#include <atomic>
#include <boost/pool/pool.hpp>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "poolhall.hpp"

namespace {

constexpr size_t ALIGN = 16, BLOCKS_PER_SAMPLE = 1'000'000;

// --- The contenders. Each starts empty and with its defaults.

template <size_t SIZE, bool SHARED>
struct our_pool {
  ph::pool<std::array<char, SIZE>> pool{{.align = ALIGN, .shared = SHARED}};
  ph_pool *handle = pool;
};
template <size_t SIZE, bool SHARED>
auto view(our_pool<SIZE, SHARED> &it) {
  return std::pair([pool = it.handle] { return ph_pool_alloc(pool); },
                   [pool = it.handle](void *block) { ph_pool_free(pool, block); });
}

// The slower ways, beside malloc: this program keeps the system's.
enum class way { handles, objects, guarded, limited, ring, tag, system };

template <way WAY>
struct other {
  ph::pool<std::array<char, 48>> pool{{.max = WAY == way::limited ? 5000U : 0U,
                                       .shared = WAY == way::limited,
                                       .guarded = WAY == way::guarded,
                                       .handles = WAY == way::handles}};
  ph::recycling_pool<std::array<char, 48>> objects;
  ph::ring ring;
};
template <way WAY>
auto view(other<WAY> &it) {
  if constexpr (WAY == way::ring) {
    return std::pair([&it] { return ph_ring_alloc(it.ring, 48, ALIGN); },
                     [&it](void *block) { ph_ring_free(it.ring, block); });
  } else if constexpr (WAY == way::tag) {
    static const ph_tag_desc desc = {};
    static ph_tag *const tag = ph_tag_create(&desc);
    return std::pair([] { return ph_tag_alloc(tag, 48, ALIGN); }, [](void *block) { ph_tag_free(block); });
  } else if constexpr (WAY == way::system) {
    return std::pair([] { return std::malloc(48); }, [](void *block) { std::free(block); });
  } else {
    ph_pool *pool = WAY == way::objects ? it.objects.get() : it.pool.get();
    return std::pair([pool] { return ph_pool_alloc(pool); },
                     [pool](void *block) { ph_pool_free(pool, block); });
  }
}

template <size_t SIZE>
struct boost_pool {
  boost::pool<> pool{SIZE};
};
template <size_t SIZE>
auto view(boost_pool<SIZE> &it) {
  return std::pair([&it] { return it.pool.malloc(); }, [&it](void *block) { it.pool.free(block); });
}

template <size_t SIZE, class Resource>
struct pmr {
  Resource resource;
};
template <size_t SIZE, class Resource>
auto view(pmr<SIZE, Resource> &it) {
  return std::pair([&it] { return it.resource.allocate(SIZE, ALIGN); },
                   [&it](void *block) { it.resource.deallocate(block, SIZE, ALIGN); });
}

// For these three, the second call frees everything. The resource keeps its memory, as ours do.
template <size_t SIZE>
struct monotonic {
  std::vector<char> buffer = std::vector<char>(10'000 * SIZE + ALIGN);
  std::pmr::monotonic_buffer_resource resource{buffer.data(), buffer.size()};
};
template <size_t SIZE>
auto view(monotonic<SIZE> &it) {
  return std::pair([&it] { return it.resource.allocate(SIZE, ALIGN); }, [&it] { it.resource.release(); });
}

template <size_t SIZE>
struct our_arena : ph::arena {};
template <size_t SIZE>
auto view(our_arena<SIZE> &it) {
  return std::pair([arena = it.get()] { return ph_arena_alloc(arena, SIZE, ALIGN); },
                   [&it] { ph_arena_reset(it); });
}

template <size_t SIZE>
struct our_frame : ph::frame {};
template <size_t SIZE>
auto view(our_frame<SIZE> &it) {
  return std::pair([frame = it.get()] { return ph_frame_alloc(frame, SIZE, ALIGN); },
                   [&it] { ph_frame_next(it); });
}

// --- The work. Between two calls a game runs code that the compiler cannot see through.

inline void use(void *block) {
  *static_cast<volatile char *>(block) = 1;
  asm volatile("" ::: "memory");
}

struct workload {
  size_t count;
  bool shuffled = false;
  size_t threads = 1;
};

template <class View>
__attribute__((noinline)) void pass(View calls, void **blocks, const uint32_t *order, size_t count) {
  if constexpr (std::is_invocable_v<decltype(calls.second)>) {
    for (size_t i = 0; i < count; i++) use(calls.first());
    calls.second();
  } else {
    for (size_t i = 0; i < count; i++) use(blocks[i] = calls.first());
    for (size_t i = 0; i < count; i++) {
      calls.second(blocks[order[i]]);
      asm volatile("" ::: "memory");
    }
  }
}

// The slowest thread's time for a block, after two passes to warm up.
template <class Contender>
double sample(workload work) {
  Contender contender;
  std::vector<double> times(work.threads);
  std::atomic<size_t> ready = 0;
  auto run = [&](size_t thread) {
    std::vector<void *> blocks(work.count);
    std::vector<uint32_t> order(work.count);
    std::iota(order.begin(), order.end(), 0);
    if (work.shuffled) std::shuffle(order.begin(), order.end(), std::mt19937(thread));
    for (int i = 0; i < 2; i++) pass(view(contender), blocks.data(), order.data(), work.count);
    for (ready++; ready < work.threads;) std::this_thread::yield();
    auto start = std::chrono::steady_clock::now();
    for (size_t done = 0; done < BLOCKS_PER_SAMPLE; done += work.count)
      pass(view(contender), blocks.data(), order.data(), work.count);
    times[thread] =
        std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
  };
  std::vector<std::thread> threads;
  for (size_t thread = 0; thread < work.threads; thread++) threads.emplace_back(run, thread);
  for (std::thread &thread : threads) thread.join();
  return *std::max_element(times.begin(), times.end()) / BLOCKS_PER_SAMPLE;
}

int rounds = 7;

// Runs the contenders in a new order each round, prints their medians as a row, and gives them.
template <class... Contenders>
std::vector<double> compare(size_t size, workload work) {
  static std::mt19937 dice{std::random_device()()};
  std::vector<double (*)(workload)> contenders = {sample<Contenders>...};
  std::vector<std::vector<double>> samples(contenders.size());
  std::vector<size_t> order(contenders.size());
  std::iota(order.begin(), order.end(), 0);
  for (int round = 0; round < rounds; round++) {
    std::shuffle(order.begin(), order.end(), dice);
    for (size_t which : order) samples[which].push_back(contenders[which](work));
  }
  std::vector<double> medians;
  std::printf("| %zu x %zu bytes%s%s |", work.count, size, work.shuffled ? ", random frees" : "",
              work.threads > 1 ? ", two threads" : "");
  for (std::vector<double> &times : samples) {
    std::sort(times.begin(), times.end());
    std::printf(" %.2f |", medians.emplace_back(times[times.size() / 2]));
  }
  std::puts("");
  return medians;
}

template <size_t SIZE>
auto pools(workload work) {
  return compare<our_pool<SIZE, false>, boost_pool<SIZE>, pmr<SIZE, std::pmr::unsynchronized_pool_resource>>(
      SIZE, work);
}

template <size_t SIZE>
auto shared_pools(workload work) {
  return compare<our_pool<SIZE, true>, pmr<SIZE, std::pmr::synchronized_pool_resource>>(SIZE, work);
}

template <size_t SIZE>
auto arenas(workload work) {
  return compare<our_arena<SIZE>, our_frame<SIZE>, monotonic<SIZE>>(SIZE, work);
}

void target(const char *what, double ratio, bool at_least, double bound) {
  std::printf("| engine | %s | %.2fx | at %s %gx | %s |\n", what, ratio, at_least ? "least" : "most", bound,
              (at_least ? ratio >= bound : ratio <= bound) ? "met" : "MISSED");
}

}  // namespace

int main(int count, char **arguments) try {
  if (count > 1) rounds = std::max(std::stoi(arguments[1]), 1);
  std::puts("| allocate and free, ns | pool | Boost.Pool | pmr pool |\n|---|--:|--:|--:|");
  auto pool = pools<48>({1000});
  for (workload work : {workload{1000, true}, {100'000}, {100'000, true}}) pools<48>(work);
  for (workload work : {workload{1000}, {1000, true}}) pools<16>(work), pools<256>(work), pools<2048>(work);

  std::puts("\n| allocate and free, ns | shared pool | pmr synchronized pool |\n|---|--:|--:|");
  auto alone = shared_pools<48>({1000});
  auto together = shared_pools<48>({1000, false, 2});
  for (workload work : {workload{1000, true}, {1000, true, 2}, {100'000, true}}) shared_pools<48>(work);
  shared_pools<16>({1000}), shared_pools<256>({1000});

  std::puts("\n| allocate, ns | arena | frame | pmr monotonic |\n|---|--:|--:|--:|");
  auto bump = arenas<48>({1000});
  arenas<48>({10'000}), arenas<16>({1000}), arenas<256>({1000});

  std::puts(
      "\n| allocate and free, ns | handles | recycling | guarded | shared with max | ring | tag | glibc |\n"
      "|---|--:|--:|--:|--:|--:|--:|--:|");
  compare<other<way::handles>, other<way::objects>, other<way::guarded>, other<way::limited>,
          other<way::ring>, other<way::tag>, other<way::system>>(48, {1000});

  std::puts("\n| suite | measure | poolhall | target | |\n|---|--:|--:|--:|--:|");
  target("pool against pmr's", pool[2] / pool[0], true, 8);
  target("pool's time over Boost.Pool's", pool[0] / pool[1], false, 1.25);
  target("shared pool against pmr's, one thread", alone[1] / alone[0], true, 8);
  target("shared pool against pmr's, two threads", together[1] / together[0], true, 8);
  target("arena against pmr's monotonic", bump[2] / bump[0], true, 2);
  target("frame against pmr's monotonic", bump[2] / bump[1], true, 2);
} catch (const std::exception &error) {
  std::fprintf(stderr, "engine: %s\n", error.what());
  return 2;
}
