// poolhall's allocators for C++17: owners, typed pools, scope guards and standard adapters.
// poolhall.h says what each allocator does. What gives NULL there throws std::bad_alloc here, or aborts in
// a program built without exceptions, unless its name starts with try_.

#ifndef POOLHALL_HPP
#define POOLHALL_HPP

#include <cstdlib>
#include <exception>
#include <memory>
#include <memory_resource>
#include <new>
#include <type_traits>
#include <utility>

#include "poolhall.h"

namespace ph {

namespace detail {

template <class T>
T *or_throw(T *pointer) {
  if (pointer) return pointer;
#ifdef __cpp_exceptions
  throw std::bad_alloc();
#else
  std::abort();
#endif
}

// Owns a C allocator, and converts to it for the calls of poolhall.h. It can be moved but not copied.
template <class Handle>
class owner {
 public:
  [[nodiscard]] Handle *get() const noexcept {
    return handle_.get();
  }
  operator Handle *() const noexcept {
    return get();
  }
  [[nodiscard]] ph_stats stats() const noexcept {
    return ph_get_stats(get());
  }

 protected:
  owner(Handle *handle, void (*destroy)(Handle *)) : handle_(or_throw(handle), destroy) {}

 private:
  std::unique_ptr<Handle, void (*)(Handle *)> handle_;
};

inline void destroy_pool(ph_pool *pool) {
  ph_pool_destroy(pool);
}

template <class T>
ph_pool_desc sized_for(ph_pool_desc desc) {
  desc.size = sizeof(T);
  if (desc.align < alignof(T)) desc.align = alignof(T);
  return desc;
}

// Gives a slot back, with no destructor.
struct slot_return {
  ph_pool *pool = nullptr;
  void operator()(const volatile void *slot) const noexcept {
    ph_pool_free(pool, const_cast<void *>(slot));
  }
};

// An aggregate takes its members as arguments.
template <class T, class... Arguments>
T *build_at(void *place, Arguments &&...arguments) {
  if constexpr (std::is_constructible_v<T, Arguments...>) {
    return ::new (place) T(std::forward<Arguments>(arguments)...);
  } else {
    return ::new (place) T{std::forward<Arguments>(arguments)...};
  }
}

// Takes a slot and builds an object in it. If the constructor throws, the slot goes back.
template <class T, class... Arguments>
T *build(ph_pool *pool, Arguments &&...arguments) {
  std::unique_ptr<void, slot_return> slot(ph_pool_alloc(pool), {pool});
  if (!slot) return nullptr;
  T *object = build_at<T>(slot.get(), std::forward<Arguments>(arguments)...);
  (void)slot.release();
  return object;
}

}  // namespace detail

// --- Pools. The descriptor's size and callbacks are filled in. Pointers must go before their pool does.

template <class T>
class pool : public detail::owner<ph_pool> {
 public:
  struct deleter {
    ph_pool *pool = nullptr;
    void operator()(T *object) const noexcept {
      object->~T();
      detail::slot_return{pool}(object);
    }
  };
  using pointer = std::unique_ptr<T, deleter>;

  explicit pool(const ph_pool_desc &desc = {}) : owner(create(desc), detail::destroy_pool) {}

  template <class... Arguments>
  [[nodiscard]] pointer make(Arguments &&...arguments) {
    return {detail::or_throw(detail::build<T>(get(), std::forward<Arguments>(arguments)...)), {get()}};
  }

  // Empty at `max`.
  template <class... Arguments>
  [[nodiscard]] pointer try_make(Arguments &&...arguments) {
    return {detail::build<T>(get(), std::forward<Arguments>(arguments)...), {get()}};
  }

 private:
  static ph_pool *create(ph_pool_desc desc) {
    desc = detail::sized_for<T>(desc);
    desc.construct = nullptr;
    desc.destruct = desc.reset = nullptr;
    return ph_pool_create(&desc);
  }
};

// Objects are constructed once and keep what they own, such as a vector's capacity. One that comes back has
// its reset() called, if it has one, which must not throw.
template <class T>
class recycling_pool : public detail::owner<ph_pool> {
 public:
  using pointer = std::unique_ptr<T, detail::slot_return>;

  explicit recycling_pool(const ph_pool_desc &desc = {}) : owner(create(desc), detail::destroy_pool) {}

  [[nodiscard]] pointer acquire() {
    return {detail::or_throw(try_acquire().release()), {get()}};
  }

  // Empty at `max`.
  [[nodiscard]] pointer try_acquire() {
    return {static_cast<T *>(rethrow_unless(ph_pool_alloc(get()))), {get()}};
  }

 private:
  // An exception waits here while the C library tidies up.
  static std::exception_ptr &thrown() noexcept {
    static thread_local std::exception_ptr waiting;
    return waiting;
  }

  template <class Result>
  static Result *rethrow_unless(Result *result) {
    if (!result && thrown()) std::rethrow_exception(std::exchange(thrown(), nullptr));
    return result;
  }

  static bool construct(void *slot, void * /*context*/) noexcept {
#ifdef __cpp_exceptions
    try {
      ::new (slot) T();
    } catch (...) {
      thrown() = std::current_exception();
      return false;
    }
#else
    ::new (slot) T();
#endif
    return true;
  }

  template <class Object>
  static auto reset(Object *object, int /*preferred*/) noexcept -> decltype(void(object->reset())) {
    object->reset();
  }
  static void reset(void * /*object*/, long /*otherwise*/) noexcept {}

  static ph_pool *create(ph_pool_desc desc) {
    desc = detail::sized_for<T>(desc);
    desc.construct = construct;
    desc.destruct = [](void *object, void *) { static_cast<T *>(object)->~T(); };
    desc.reset = [](void *object, void *) { reset(static_cast<T *>(object), 0); };
    return rethrow_unless(ph_pool_create(&desc));
  }
};

// A base class whose new and delete use one shared pool for each T: struct missile : ph::pooled<missile>.
// Arrays, and subclasses that do not fit a slot, use the global operators. The pool is made at first use and
// never destroyed, so static constructors and destructors may use it.
template <class T>
class pooled {
 public:
  // Named after T. NULL if it could not be made.
  static ph_pool *shared_pool() noexcept {
    static ph_pool *const pool = create(__PRETTY_FUNCTION__);
    return pool;
  }

  static void *operator new(std::size_t size) {
    return fits(size, 1) ? detail::or_throw(ph_pool_alloc(shared_pool())) : ::operator new(size);
  }
  static void *operator new(std::size_t size, std::align_val_t align) {
    return fits(size, std::size_t(align)) ? operator new(size) : ::operator new(size, align);
  }
  static void *operator new(std::size_t size, const std::nothrow_t &tag) noexcept {
    return fits(size, 1) ? ph_pool_alloc(shared_pool()) : ::operator new(size, tag);
  }
  static void *operator new(std::size_t size, std::align_val_t align, const std::nothrow_t &tag) noexcept {
    return fits(size, std::size_t(align)) ? operator new(size, tag) : ::operator new(size, align, tag);
  }
  static void *operator new(std::size_t /*size*/, void *place) noexcept {
    return place;
  }

  // These go by the address, since a failed constructor and a base without a virtual destructor give no
  // size, or the wrong one.
  static void operator delete(void *object) noexcept {
    if (!ph_pool_take_back_(shared_pool(), object)) ::operator delete(object);
  }
  static void operator delete(void *object, std::align_val_t align) noexcept {
    if (!ph_pool_take_back_(shared_pool(), object)) ::operator delete(object, align);
  }
  static void operator delete(void *object, const std::nothrow_t & /*tag*/) noexcept {
    operator delete(object);
  }
  static void operator delete(void *object, std::align_val_t align, const std::nothrow_t & /*tag*/) noexcept {
    operator delete(object, align);
  }
  static void operator delete(void * /*object*/, void * /*place*/) noexcept {}

 private:
  // A subclass of T's size may ask for as much alignment as that size allows, and plain new is not told.
  static constexpr std::size_t slot_align() noexcept {
    std::size_t natural = sizeof(T) & (~sizeof(T) + 1);
    if (natural > __STDCPP_DEFAULT_NEW_ALIGNMENT__) natural = __STDCPP_DEFAULT_NEW_ALIGNMENT__;
    return alignof(T) > natural ? alignof(T) : natural;
  }

  static bool fits(std::size_t size, std::size_t align) noexcept {
    return size == sizeof(T) && align <= slot_align() && shared_pool();
  }

  // The compiler's name for the function holds "T = NAME", and then ']' or ';'.
  static ph_pool *create(const char *function) noexcept {
    char name[128] = {};
    const char *type = __builtin_strstr(function, "T = ");
    if (type) __builtin_strncpy(name, type + 4, sizeof name - 1);
    char *end = __builtin_strchr(name, ';') ? __builtin_strchr(name, ';') : __builtin_strrchr(name, ']');
    if (end) *end = '\0';
    ph_pool_desc desc = {};
    desc.name = name;
    desc.size = sizeof(T);
    desc.align = slot_align();
    desc.shared = true;
    return ph_pool_create(&desc);
  }
};

// --- The other allocators

class arena : public detail::owner<ph_arena> {
 public:
  explicit arena(const ph_arena_desc &desc = {}) : owner(ph_arena_create(&desc), ph_arena_destroy) {}

  // The object's destructor runs when the arena frees it.
  template <class T, class... Arguments>
  T *make(Arguments &&...arguments) {
    void *block = detail::or_throw(ph_arena_alloc(get(), sizeof(T), alignof(T)));
    T *object = detail::build_at<T>(block, std::forward<Arguments>(arguments)...);
    if constexpr (!std::is_trivially_destructible_v<T>) {
      void (*destruct)(void *) = [](void *dying) { static_cast<T *>(dying)->~T(); };
      if (ph_arena_defer(get(), destruct, block) != PH_OK) {
        destruct(block);
        object = nullptr;
      }
    }
    return detail::or_throw(object);
  }
};

class frame : public detail::owner<ph_frame> {
 public:
  explicit frame(const ph_frame_desc &desc = {}) : owner(ph_frame_create(&desc), ph_frame_destroy) {}
};

class ring : public detail::owner<ph_ring> {
 public:
  explicit ring(const ph_ring_desc &desc = {}) : owner(ph_ring_create(&desc), ph_ring_destroy) {}
};

// --- Scope guards

// Rewinds an arena when it ends: scoped_mark mark(level), or scoped_mark scratch(ph_scratch(nullptr)).
class [[nodiscard]] scoped_mark {
 public:
  explicit scoped_mark(ph_mark mark) noexcept : mark_(mark) {}
  explicit scoped_mark(ph_arena *arena) noexcept : mark_(ph_arena_mark(arena)) {}
  scoped_mark(const scoped_mark &) = delete;
  scoped_mark &operator=(const scoped_mark &) = delete;
  ~scoped_mark() {
    ph_arena_rewind(mark_);
  }

  [[nodiscard]] ph_arena *arena() const noexcept {
    return mark_.arena;
  }

 private:
  ph_mark mark_;
};

// Puts the calling thread's malloc and new under a tag until it ends.
class [[nodiscard]] scoped_tag {
 public:
  explicit scoped_tag(ph_tag *tag) noexcept : outer_(ph_tag_use(tag)) {}
  scoped_tag(const scoped_tag &) = delete;
  scoped_tag &operator=(const scoped_tag &) = delete;
  ~scoped_tag() {
    ph_tag_use(outer_);
  }

 private:
  ph_tag *outer_;
};

// --- Standard adapters. A Source is ph_pool, ph_arena, ph_frame or ph_tag, which they do not own. A pool
// serves what fits its slots, such as the nodes of a list or a map, and leaves the rest to the global new.

namespace detail {

template <class Source>
struct source_traits;

template <>
struct source_traits<ph_pool> {
  static void *allocate(ph_pool *pool, std::size_t size, std::size_t align) {
    if (ph_pool_fits(pool, size, align)) return ph_pool_alloc(pool);
    return ::operator new(size, std::align_val_t(align), std::nothrow);
  }
  static void deallocate(ph_pool *pool, void *block, std::size_t align) noexcept {
    if (!ph_pool_take_back_(pool, block)) ::operator delete(block, std::align_val_t(align));
  }
};

template <>
struct source_traits<ph_arena> {
  static void *allocate(ph_arena *arena, std::size_t size, std::size_t align) {
    return ph_arena_alloc(arena, size, align);
  }
  static void deallocate(ph_arena * /*arena*/, void * /*block*/, std::size_t /*align*/) noexcept {}
};

template <>
struct source_traits<ph_frame> {
  static void *allocate(ph_frame *frame, std::size_t size, std::size_t align) {
    return ph_frame_alloc(frame, size, align);
  }
  static void deallocate(ph_frame * /*frame*/, void * /*block*/, std::size_t /*align*/) noexcept {}
};

template <>
struct source_traits<ph_tag> {
  static void *allocate(ph_tag *tag, std::size_t size, std::size_t align) {
    return ph_tag_alloc(tag, size, align);
  }
  static void deallocate(ph_tag * /*tag*/, void *block, std::size_t /*align*/) noexcept {
    ph_tag_free(block);
  }
};

}  // namespace detail

// std::vector<int, ph::allocator<int, ph_frame>> visible(frame.get());
template <class T, class Source>
class allocator {
 public:
  using value_type = T;
  using propagate_on_container_swap = std::true_type;

  allocator(Source *source) noexcept : source_(source) {}
  template <class Other>
  allocator(const allocator<Other, Source> &other) noexcept : source_(other.source()) {}

  [[nodiscard]] T *allocate(std::size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    std::size_t size = count > SIZE_MAX / sizeof(T) ? SIZE_MAX / 2 : count * sizeof(T);
    return static_cast<T *>(
        detail::or_throw(detail::source_traits<Source>::allocate(source_, size, alignof(T))));
  }
  void deallocate(T *block, std::size_t /*count*/) noexcept {
    detail::source_traits<Source>::deallocate(source_, block, alignof(T));
  }

  [[nodiscard]] Source *source() const noexcept {
    return source_;
  }
  template <class Other>
  bool operator==(const allocator<Other, Source> &other) const noexcept {
    return source_ == other.source();
  }
  template <class Other>
  bool operator!=(const allocator<Other, Source> &other) const noexcept {
    return source_ != other.source();
  }

 private:
  Source *source_;
};

// ph::resource memory(level.get()); std::pmr::vector<int> tiles(&memory);
template <class Source>
class resource final : public std::pmr::memory_resource {
 public:
  explicit resource(Source *source) noexcept : source_(source) {}
  resource(const resource &) = delete;
  resource &operator=(const resource &) = delete;

 private:
  void *do_allocate(std::size_t size, std::size_t align) override {
    return detail::or_throw(detail::source_traits<Source>::allocate(source_, size, align));
  }
  void do_deallocate(void *block, std::size_t /*size*/, std::size_t align) override {
    detail::source_traits<Source>::deallocate(source_, block, align);
  }
  [[nodiscard]] bool do_is_equal(const std::pmr::memory_resource &other) const noexcept override {
    return this == &other;
  }

  Source *source_;
};

}  // namespace ph

#endif
