use glib::Bytes;

use crate::driver;
use crate::ffi::{Class, class};
use crate::sync::{Mutex, rank};
use crate::types::{DeviceAttribute, Enumeration, PrefixError, Result};

class! {
    /// A GPU. There is one object for each.
    pub struct Device(DeviceState);
}

pub(crate) struct DeviceState {
    pub(crate) device: driver::Device,
    name: String,
    capability: u32,
    total_memory: u64,
}

impl Device {
    /// The device with this ordinal, counted from 0 among those that `CUDA_VISIBLE_DEVICES` allows.
    ///
    /// @ordinal: the GPU's number, from 0
    /// Returns: the device
    /// Calls: cuDeviceGet
    pub fn new(ordinal: i32) -> Result<Self> {
        static KNOWN: Mutex<Vec<Device>, rank::Table> = Mutex::new(Vec::new());
        let device = driver::Device::new(ordinal)?;
        let mut known = KNOWN.lock();
        if let Some(known) = known.iter().find(|known| known.get_ordinal() == device.ordinal()) {
            return Ok(known.clone());
        }
        let (name, capability, total_memory) = (device.name()?, device.capability()?, device.total_memory()?);
        let object = Self::from_state(DeviceState { device, name, capability, total_memory });
        known.push(object.clone());
        Ok(object)
    }

    /// The device that another library's `CUstream` works on. The default streams have none, and give device 0.
    ///
    /// @handle: the other library's `CUstream`
    /// Calls: cuStreamGetCtx, cuCtxGetDevice
    pub fn new_for_stream_handle(handle: u64) -> Result<Self> {
        Self::new(driver::Stream::device_of(handle)?.map_or(0, |device| device.ordinal()))
    }

    /// Every device. Having none is an error, whose message says why.
    ///
    /// Returns: every device
    /// Calls: cuDeviceGetCount, cuDeviceGet
    pub fn list() -> Result<Vec<Self>> {
        (0..driver::Device::count()?).map(Self::new).collect()
    }

    /// Returns: the device's position in `Device.list()`
    pub fn get_ordinal(&self) -> i32 {
        self.peek(|state| state.device.ordinal())
    }

    /// Returns: the product name, such as `"NVIDIA H200"`
    /// Calls: cuDeviceGetName
    pub fn get_name(&self) -> Option<String> {
        self.peek(|state| Some(state.name.clone()))
    }

    /// Returns: the 16 bytes that identify the GPU in every process, and that Vulkan has as `deviceUUID`
    /// Calls: cuDeviceGetUuid
    pub fn get_uuid(&self) -> Result<Bytes> {
        Ok(Bytes::from_owned(self.state()?.device.uuid()?))
    }

    /// Returns: the architecture to compile for, such as `"sm_90"`
    /// Calls: cuDeviceGetAttribute
    pub fn get_arch(&self) -> Option<String> {
        self.peek(|state| Some(format!("sm_{}", state.capability)))
    }

    /// Returns: the device's memory, in bytes
    /// Calls: cuDeviceTotalMem
    pub fn get_total_memory(&self) -> u64 {
        self.peek(|state| state.total_memory)
    }

    /// Asks the driver for one of the device's attributes.
    ///
    /// @attribute: which attribute
    /// Returns: the attribute's value
    /// Calls: cuDeviceGetAttribute
    pub fn get_attribute(&self, attribute: DeviceAttribute) -> Result<i32> {
        self.state()?.device.attribute(attribute).prefix_error(format_args!("asking for {}", attribute.name()))
    }

    /// @peer: the GPU that has the memory
    /// Returns: whether kernels on this device could use memory of `peer`, after `Context.enable_peer_access()`
    /// Calls: cuDeviceCanAccessPeer
    pub fn can_access_peer(&self, peer: &Device) -> Result<bool> {
        self.state()?.device.can_access(peer.state()?.device)
    }
}
