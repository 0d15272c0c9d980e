//! The element's properties.

use glib::prelude::*;
use glib::{ParamSpec, Value};
use gst::prelude::*;
use gst_video::VideoFormat;

#[derive(Clone)]
pub(super) struct Settings {
    pub(super) location: Option<String>,
    pub(super) source: Option<String>,
    pub(super) kernel: Option<String>,
    pub(super) options: Option<String>,
    pub(super) format: VideoFormat,
    /// `Unknown` for the same.
    pub(super) output_format: VideoFormat,
    /// How many earlier frames the kernel gets.
    pub(super) history: u32,
    pub(super) device: i32,
    pub(super) parameters: Option<gst::Structure>,
}

impl Default for Settings {
    fn default() -> Self {
        let (location, source, kernel, options) = Default::default();
        Self {
            location,
            source,
            kernel,
            options,
            format: VideoFormat::Rgba,
            output_format: VideoFormat::Unknown,
            history: 0,
            device: -1,
            parameters: None,
        }
    }
}

impl Settings {
    /// Of the input and of the output.
    pub(super) fn formats(&self) -> [VideoFormat; 2] {
        [self.format, if self.output_format == VideoFormat::Unknown { self.format } else { self.output_format }]
    }

    pub(super) fn specs() -> Vec<ParamSpec> {
        let text =
            |name, nick, blurb| glib::ParamSpecString::builder(name).nick(nick).blurb(blurb).mutable_ready().build();
        vec![
            text("location", "Location", "A file of CUDA C++, or precompiled code whose kernel is not extern \"C\""),
            text("source", "Source", "CUDA C++, in place of a file"),
            text("kernel", "Kernel", "The kernel's name, if there are several"),
            text("options", "Options", "NVRTC's options, split as a shell would"),
            glib::ParamSpecEnum::builder_with_default("format", Self::default().format)
                .nick("Format")
                .blurb("The format that the kernel reads")
                .mutable_ready()
                .build(),
            glib::ParamSpecEnum::builder_with_default("output-format", VideoFormat::Unknown)
                .nick("Output format")
                .blurb("The format that the kernel writes, if that is another")
                .mutable_ready()
                .build(),
            glib::ParamSpecUInt::builder("history")
                .nick("History")
                .blurb("How many earlier frames the kernel gets")
                .maximum(16)
                .mutable_ready()
                .build(),
            glib::ParamSpecInt::builder("cuda-device-id")
                .nick("CUDA device")
                .blurb("The GPU to use, or -1 for the pipeline's")
                .minimum(-1)
                .default_value(-1)
                .mutable_ready()
                .build(),
            glib::ParamSpecBoxed::builder::<gst::Structure>("parameters")
                .nick("Parameters")
                .blurb("A field for each of the kernel's extra parameters, by its name")
                .mutable_playing()
                .build(),
        ]
    }

    /// GObject has checked the name and the type.
    pub(super) fn set(&mut self, name: &str, value: &Value) {
        let text = || value.get::<Option<String>>().ok().flatten().filter(|text| !text.is_empty());
        match name {
            "location" => self.location = text(),
            "source" => self.source = text(),
            "kernel" => self.kernel = text(),
            "options" => self.options = text(),
            "format" => self.format = value.get().unwrap_or(self.format),
            "output-format" => self.output_format = value.get().unwrap_or(self.output_format),
            "history" => self.history = value.get().unwrap_or(self.history),
            "cuda-device-id" => self.device = value.get().unwrap_or(self.device),
            _ => self.parameters = value.get().ok().flatten(),
        }
    }

    pub(super) fn get(&self, name: &str) -> Value {
        match name {
            "location" => self.location.to_value(),
            "source" => self.source.to_value(),
            "kernel" => self.kernel.to_value(),
            "options" => self.options.to_value(),
            "format" => self.format.to_value(),
            "output-format" => self.output_format.to_value(),
            "history" => self.history.to_value(),
            "cuda-device-id" => self.device.to_value(),
            _ => self.parameters.to_value(),
        }
    }
}
