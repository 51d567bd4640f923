//! Safe calls into the Vulkan loader.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::sync::{Mutex, PoisonError};

use ash::{Entry, Instance, StaticFn, vk};

use crate::dylib;
use crate::dylib::Function;
use crate::waiting::step;

const LIBRARY: &str = if cfg!(windows) {
    "vulkan-1.dll"
} else if cfg!(target_os = "macos") {
    "libvulkan.1.dylib"
} else if cfg!(target_os = "android") {
    "libvulkan.so"
} else {
    "libvulkan.so.1"
};

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("{LIBRARY} has no function {}", .0.to_string_lossy())]
    Missing(&'static CStr),
    #[error("{0} returned {code} ({name})", code = .1.as_raw(), name = name_of(*.1))]
    Call(&'static str, vk::Result),
}

fn name_of(result: vk::Result) -> &'static str {
    match result {
        vk::Result::ERROR_OUT_OF_HOST_MEMORY => "VK_ERROR_OUT_OF_HOST_MEMORY",
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => "VK_ERROR_OUT_OF_DEVICE_MEMORY",
        vk::Result::ERROR_INITIALIZATION_FAILED => "VK_ERROR_INITIALIZATION_FAILED",
        vk::Result::ERROR_LAYER_NOT_PRESENT => "VK_ERROR_LAYER_NOT_PRESENT",
        vk::Result::ERROR_INCOMPATIBLE_DRIVER => "VK_ERROR_INCOMPATIBLE_DRIVER",
        _ => "see VkResult in vulkan_core.h",
    }
}

/// What a driver says of one device. A part that it does not offer is `None`.
#[derive(Default)]
pub(super) struct Properties {
    pub(super) core: vk::PhysicalDeviceProperties,
    pub(super) memory: vk::PhysicalDeviceMemoryProperties,
    pub(super) id: Option<vk::PhysicalDeviceIDProperties<'static>>,
    pub(super) subgroup: Option<vk::PhysicalDeviceSubgroupProperties<'static>>,
    pub(super) driver: Option<vk::PhysicalDeviceDriverProperties<'static>>,
    pub(super) pci: Option<vk::PhysicalDevicePCIBusInfoPropertiesEXT<'static>>,
    pub(super) nvidia: Option<vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV<'static>>,
    pub(super) amd: Option<vk::PhysicalDeviceShaderCoreProperties2AMD<'static>>,
}

pub(super) struct Loader {
    entry: Entry,
    /// The instance version that it offers, packed.
    pub(super) version: u32,
}

type Complaints = Mutex<Vec<String>>;

impl Loader {
    pub(super) fn open() -> Result<Self, String> {
        let library = dylib::open_driver(LIBRARY).map_err(|error| error.to_string())?;
        // SAFETY: the type is the one in vulkan_core.h, and the library stays loaded.
        let find = unsafe { Function::find(library, "vkGetInstanceProcAddr") }.get();
        let get_instance_proc_addr =
            find.map_err(|_| Error::Missing(c"vkGetInstanceProcAddr").to_string())?;
        // SAFETY: as above.
        let entry = unsafe { Entry::from_static_fn(StaticFn { get_instance_proc_addr }) };
        let global = [c"vkCreateInstance", c"vkEnumerateInstanceExtensionProperties"];
        require(&entry, vk::Instance::null(), &global).map_err(|error| error.to_string())?;
        step::call("vkEnumerateInstanceVersion");
        // SAFETY: ash checks that the function exists. Only a 1.0 loader lacks it.
        let version = unsafe { entry.try_enumerate_instance_version() }
            .map_err(|code| Error::Call("vkEnumerateInstanceVersion", code).to_string())?;
        Ok(Self { entry, version: version.unwrap_or(vk::API_VERSION_1_0) })
    }

    /// Every device's properties, and the errors that the loader reported while it sought drivers.
    pub(super) fn survey(&self) -> (Result<Vec<Properties>, Error>, Vec<String>) {
        let complaints = Complaints::default();
        let devices = self.create_instance(&complaints).and_then(|instance| {
            require(&self.entry, instance.handle(), &[c"vkDestroyInstance"])?;
            let devices = self.read_devices(&instance);
            step::call("vkDestroyInstance");
            // SAFETY: nothing was made from the instance, and its handles are not used again.
            unsafe { instance.destroy_instance(None) };
            devices
        });
        (devices, complaints.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// The instance must be destroyed before `complaints` is.
    fn create_instance(&self, complaints: &Complaints) -> Result<Instance, Error> {
        step::call("vkEnumerateInstanceExtensionProperties");
        // SAFETY: `open` saw that the function exists.
        let offered = unsafe { self.entry.enumerate_instance_extension_properties(None) };
        let offered = offered.unwrap_or_default();
        // A 1.0 loader refuses any other version. A newer one takes it as the most that we may use.
        let version = if self.has_1_1() { vk::API_VERSION_1_2 } else { vk::API_VERSION_1_0 };
        let application =
            vk::ApplicationInfo::default().application_name(c"gpufacts").api_version(version);
        let mut listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::GENERAL)
            .pfn_user_callback(Some(note_complaint))
            .user_data(std::ptr::from_ref(complaints).cast_mut().cast());
        let mut request = vk::InstanceCreateInfo::default().application_info(&application);
        let mut extensions = Vec::new();
        if lists(&offered, vk::EXT_DEBUG_UTILS_NAME) {
            extensions.push(vk::EXT_DEBUG_UTILS_NAME.as_ptr());
            request = request.push_next(&mut listener);
        }
        // Without this the loader hides drivers that are layered on another API, such as MoltenVK.
        if lists(&offered, vk::KHR_PORTABILITY_ENUMERATION_NAME) {
            extensions.push(vk::KHR_PORTABILITY_ENUMERATION_NAME.as_ptr());
            request = request.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        step::call("vkCreateInstance");
        // SAFETY: `open` saw that the function exists, and all that the request points to is alive.
        unsafe { self.entry.create_instance(&request.enabled_extension_names(&extensions), None) }
            .map_err(|code| Error::Call("vkCreateInstance", code))
    }

    fn has_1_1(&self) -> bool {
        self.version >= vk::API_VERSION_1_1
    }

    fn read_devices(&self, instance: &Instance) -> Result<Vec<Properties>, Error> {
        let needed = [
            c"vkEnumeratePhysicalDevices",
            c"vkEnumerateDeviceExtensionProperties",
            c"vkGetPhysicalDeviceProperties",
            c"vkGetPhysicalDeviceMemoryProperties",
        ];
        require(&self.entry, instance.handle(), &needed)?;
        if self.has_1_1() {
            require(&self.entry, instance.handle(), &[c"vkGetPhysicalDeviceProperties2"])?;
        }
        step::call("vkEnumeratePhysicalDevices");
        // SAFETY: the instance is alive, and the function exists.
        match unsafe { instance.enumerate_physical_devices() } {
            Ok(devices) => Ok(devices.iter().map(|&device| self.read(instance, device)).collect()),
            // This is how the loader says that its drivers found no hardware.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Ok(Vec::new()),
            Err(code) => Err(Error::Call("vkEnumeratePhysicalDevices", code)),
        }
    }

    fn read(&self, instance: &Instance, device: vk::PhysicalDevice) -> Properties {
        step::call("vkGetPhysicalDeviceProperties");
        // SAFETY: the device is this instance's, and `read_devices` saw that the functions exist.
        let (core, memory, extensions) = unsafe {
            (
                instance.get_physical_device_properties(device),
                instance.get_physical_device_memory_properties(device),
                instance.enumerate_device_extension_properties(device).unwrap_or_default(),
            )
        };
        if !self.has_1_1() || core.api_version < vk::API_VERSION_1_1 {
            return Properties { core, memory, ..Properties::default() };
        }
        let has = |extension| lists(&extensions, extension);
        let named = core.api_version >= vk::API_VERSION_1_2 || has(vk::KHR_DRIVER_PROPERTIES_NAME);
        let of = Parts { instance, device };
        Properties {
            core,
            memory,
            id: of.part(true),
            subgroup: of.part(true),
            driver: of.part(named),
            pci: of.part(has(vk::EXT_PCI_BUS_INFO_NAME)),
            nvidia: of.part(has(vk::NV_SHADER_SM_BUILTINS_NAME)),
            amd: of.part(has(vk::AMD_SHADER_CORE_PROPERTIES2_NAME)),
        }
    }
}

/// A device of Vulkan 1.1 or later, under a loader that has `vkGetPhysicalDeviceProperties2`.
struct Parts<'instance> {
    instance: &'instance Instance,
    device: vk::PhysicalDevice,
}

impl Parts<'_> {
    fn part<P: vk::ExtendsPhysicalDeviceProperties2 + Default>(&self, offered: bool) -> Option<P> {
        offered.then(|| {
            let mut part = P::default();
            let mut whole = vk::PhysicalDeviceProperties2::default().push_next(&mut part);
            // SAFETY: the function exists, and the device offers this part.
            unsafe { self.instance.get_physical_device_properties2(self.device, &mut whole) };
            part
        })
    }
}

/// Checks that the loader has these functions. ash replaces a missing function with one that
/// panics, which would end the process.
fn require(entry: &Entry, instance: vk::Instance, names: &[&'static CStr]) -> Result<(), Error> {
    names.iter().try_for_each(|&name| {
        // SAFETY: the instance is null or alive, and the name is a C string.
        let function = unsafe { entry.get_instance_proc_addr(instance, name.as_ptr()) };
        function.map(drop).ok_or(Error::Missing(name))
    })
}

fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str().ok() == Some(name))
}

unsafe extern "system" fn note_complaint(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    complaints: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the loader passes a valid record, and the pointer that `create_instance` gave it.
    let (message, complaints) =
        unsafe { ((*data).message_as_c_str(), &*complaints.cast::<Complaints>()) };
    if let (Some(message), Ok(mut complaints)) = (message, complaints.lock()) {
        let message = message.to_string_lossy().trim().to_owned();
        if !complaints.contains(&message) {
            complaints.push(message);
        }
    }
    vk::FALSE
}
