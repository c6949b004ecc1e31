// A Vulkan layer that watches vkQueuePresentKHR and passes all else through. The command tells the loader
// of it (cli/frames/presenters.c).

#define VK_NO_PROTOTYPES
#include <string.h>
#include <vulkan/vk_layer.h>

#include "os/lock.h"
#include "relay.h"

enum { OBJECTS_MAX = 256 };

// The next layer's functions for an instance or a device.
typedef struct {
  const void *key;  // NULL if free
  VkInstance instance;
  PFN_vkGetInstanceProcAddr find_for_instance;
  PFN_vkGetDeviceProcAddr find_for_device;
  PFN_vkVoidFunction destroy;
  PFN_vkQueuePresentKHR present;
} onward;

static os_lock lock;
static onward objects[OBJECTS_MAX];

// An instance shares its first word with its physical devices, and a device with its queues.
static const void *key_of(const void *object) {
  return *(const void *const *)object;
}

// Finds the entry with `key` and, given a `replacement`, puts that in its place.
static bool exchange(const void *key, onward *found, const onward *replacement) {
  os_lock_take(&lock);
  onward *entry = objects;
  while (entry < objects + OBJECTS_MAX && entry->key != key) entry++;
  bool exists = entry < objects + OBJECTS_MAX;
  *found = exists ? *entry : (onward){0};
  if (exists && replacement) *entry = *replacement;
  os_lock_drop(&lock);
  return exists;
}

static onward onward_of(const void *object) {
  onward found = {0};
  if (object) exchange(key_of(object), &found, NULL);
  return found;
}

// The loader's structures for instances and for devices begin alike.
static void *link_in(const void *chain, VkStructureType type) {
  const VkLayerInstanceCreateInfo *each = chain;
  while (each && (each->sType != type || each->function != VK_LAYER_LINK_INFO)) each = each->pNext;
  return (void *)each;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *wish,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkInstance *made) {
  VkLayerInstanceCreateInfo *link = link_in(wish->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  if (!link) return VK_ERROR_INITIALIZATION_FAILED;
  PFN_vkGetInstanceProcAddr find = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  VkResult result = ((PFN_vkCreateInstance)find(NULL, "vkCreateInstance"))(wish, allocator, made);
  if (result != VK_SUCCESS) return result;
  onward next = {key_of(*made), *made, .find_for_instance = find,
                 .destroy = find(*made, "vkDestroyInstance")};
  if (exchange(NULL, &(onward){0}, &next)) return result;
  ((PFN_vkDestroyInstance)next.destroy)(*made, allocator);
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice hardware, const VkDeviceCreateInfo *wish,
                                                    const VkAllocationCallbacks *allocator, VkDevice *made) {
  VkLayerDeviceCreateInfo *link = link_in(wish->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  if (!link) return VK_ERROR_INITIALIZATION_FAILED;
  PFN_vkGetDeviceProcAddr find = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  PFN_vkVoidFunction create =
      link->u.pLayerInfo->pfnNextGetInstanceProcAddr(onward_of(hardware).instance, "vkCreateDevice");
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  VkResult result = ((PFN_vkCreateDevice)create)(hardware, wish, allocator, made);
  if (result != VK_SUCCESS) return result;
  onward next = {key_of(*made), .find_for_device = find, .destroy = find(*made, "vkDestroyDevice"),
                 .present = (PFN_vkQueuePresentKHR)find(*made, "vkQueuePresentKHR")};
  if (exchange(NULL, &(onward){0}, &next)) return result;
  ((PFN_vkDestroyDevice)next.destroy)(*made, allocator);
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

// For an instance or a device.
static VKAPI_ATTR void VKAPI_CALL destroy(void *object, const VkAllocationCallbacks *allocator) {
  onward next;
  if (object && exchange(key_of(object), &next, &(onward){0}))
    ((PFN_vkDestroyDevice)next.destroy)(object, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR *what) {
  PFN_vkQueuePresentKHR next = onward_of(queue).present;
  if (!next) return VK_ERROR_DEVICE_LOST;
  uint64_t began_ns = relay_begin_presenting();
  VkResult result = next(queue, what);
  const void *swapchain = what->swapchainCount ? (const void *)(uintptr_t)what->pSwapchains[0] : NULL;
  relay_end_presenting("vkQueuePresentKHR", swapchain, began_ns);
  return result;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_for_device(VkDevice device, const char *name) {
  if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)find_for_device;
  if (strcmp(name, "vkDestroyDevice") == 0) return (PFN_vkVoidFunction)destroy;
  onward next = onward_of(device);
  if (next.present && strcmp(name, "vkQueuePresentKHR") == 0) return (PFN_vkVoidFunction)present;
  return next.key ? next.find_for_device(device, name) : NULL;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_for_instance(VkInstance instance, const char *name) {
  if (strcmp(name, "vkGetInstanceProcAddr") == 0) return (PFN_vkVoidFunction)find_for_instance;
  if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)find_for_device;
  if (strcmp(name, "vkCreateInstance") == 0) return (PFN_vkVoidFunction)create_instance;
  if (strcmp(name, "vkCreateDevice") == 0) return (PFN_vkVoidFunction)create_device;
  if (strcmp(name, "vkDestroyInstance") == 0) return (PFN_vkVoidFunction)destroy;
  onward next = onward_of(instance);
  return next.key ? next.find_for_instance(instance, name) : NULL;
}

EXPORT VKAPI_ATTR VkResult VKAPI_CALL poolhall_negotiate_layer(VkNegotiateLayerInterface *terms) {
  enum { INTERFACE_VERSION = 2 };
  if (terms->loaderLayerInterfaceVersion < INTERFACE_VERSION) return VK_ERROR_INITIALIZATION_FAILED;
  terms->loaderLayerInterfaceVersion = INTERFACE_VERSION;
  terms->pfnGetInstanceProcAddr = find_for_instance;
  terms->pfnGetDeviceProcAddr = find_for_device;
  terms->pfnGetPhysicalDeviceProcAddr = NULL;
  return VK_SUCCESS;
}
