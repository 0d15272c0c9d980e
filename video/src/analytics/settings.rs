//! The preprocessor's properties.

use glib::prelude::*;
use glib::{ParamSpec, ParamSpecBoolean, ParamSpecEnum, ParamSpecUInt, Value};

use crate::ffi::cudagst::{DataType, data_type_spec, data_type_value};
use crate::ffi::property::Settable;
use crate::types::{Result, ensure};

const LONGEST: u32 = 1 << 15;

/// How a picture is fitted to a size of another shape.
#[derive(Clone, Copy, PartialEq, Eq, glib::Enum)]
#[enum_type(name = "CudaGstVideoFit")]
pub enum Fit {
    /// show all of it, in the middle, with bars at two sides
    Letterbox,
    /// change its shape
    Stretch,
    /// show only its middle
    Crop,
}

/// How a pixel is made from those around it.
#[derive(Clone, Copy, PartialEq, Eq, glib::Enum)]
#[enum_type(name = "CudaGstVideoInterpolation")]
pub enum Interpolation {
    /// take the nearest
    Nearest,
    /// weigh the nearest four
    Bilinear,
    /// the same, but when reducing, weigh all that it stands for
    Antialiased,
}

/// The order of a batch's axes.
#[derive(Clone, Copy, PartialEq, Eq, glib::Enum)]
#[enum_type(name = "CudaGstVideoLayout")]
pub enum Layout {
    /// images, colours, rows, columns
    Nchw,
    /// images, rows, columns, colours
    Nhwc,
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub(super) size: [u32; 2],
    pub(super) fit: Fit,
    pub(super) interpolation: Interpolation,
    pub(super) layout: Layout,
    pub(super) dtype: DataType,
    pub(super) is_bgr: bool,
    pub(super) pad: u32,
    /// The mean and the deviation of red, green and blue.
    pub(super) normalization: Option<[[f64; 3]; 2]>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: [224; 2],
            fit: Fit::Letterbox,
            interpolation: Interpolation::Antialiased,
            layout: Layout::Nchw,
            dtype: DataType::FLOAT32,
            is_bgr: false,
            pad: 114,
            normalization: None,
        }
    }
}

impl Settings {
    pub(super) fn checked(self) -> Result<Self> {
        let Self { size: size @ [width, height], pad, .. } = self;
        let is_valid = size.iter().all(|side| (1..=LONGEST).contains(side));
        ensure!(is_valid, INVALID_VALUE, "the size is {width}x{height}, and each side must be 1 to {LONGEST}");
        ensure!(pad <= 255, INVALID_VALUE, "pad is {pad}, and must be 0 to 255");
        Ok(self)
    }
}

impl Settable for Settings {
    fn specs() -> Vec<ParamSpec> {
        let usual = Self::default();
        // GObject would ignore a value outside a range, so there are none, and `checked` refuses it.
        let side = |name| ParamSpecUInt::builder(name).default_value(usual.size[0]).build();
        vec![
            side("width"),
            side("height"),
            ParamSpecEnum::builder_with_default("fit", usual.fit).build(),
            ParamSpecEnum::builder_with_default("interpolation", usual.interpolation).build(),
            ParamSpecEnum::builder_with_default("layout", usual.layout).build(),
            data_type_spec(c"dtype", usual.dtype),
            ParamSpecBoolean::builder("bgr").build(),
            ParamSpecUInt::builder("pad").default_value(usual.pad).build(),
        ]
    }

    fn set(&mut self, name: &str, value: &Value) {
        match name {
            "width" => self.size[0] = value.get().unwrap_or(self.size[0]),
            "height" => self.size[1] = value.get().unwrap_or(self.size[1]),
            "fit" => self.fit = value.get().unwrap_or(self.fit),
            "interpolation" => self.interpolation = value.get().unwrap_or(self.interpolation),
            "layout" => self.layout = value.get().unwrap_or(self.layout),
            "dtype" => {
                self.dtype = glib::EnumValue::from_value(value).map_or(self.dtype, |(_, it)| DataType(it.value()))
            }
            "bgr" => self.is_bgr = value.get().unwrap_or(self.is_bgr),
            _ => self.pad = value.get().unwrap_or(self.pad),
        }
    }

    fn get(&self, name: &str) -> Value {
        match name {
            "width" => self.size[0].to_value(),
            "height" => self.size[1].to_value(),
            "fit" => self.fit.to_value(),
            "interpolation" => self.interpolation.to_value(),
            "layout" => self.layout.to_value(),
            "dtype" => data_type_value(self.dtype),
            "bgr" => self.is_bgr.to_value(),
            _ => self.pad.to_value(),
        }
    }
}
