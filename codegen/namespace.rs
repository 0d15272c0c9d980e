//! The two libraries that have an API, and their classes.

use heck::ToSnakeCase;

#[derive(Clone, Copy)]
pub enum Namespace {
    Core,
    Video,
}

impl Namespace {
    pub fn name(self) -> &'static str {
        match self {
            Self::Core => "CudaGst",
            Self::Video => "CudaGstVideo",
        }
    }

    pub fn symbol(self, suffix: &str) -> String {
        format!("{}_{suffix}", self.name().to_snake_case())
    }

    /// The classes of other libraries that its functions take and return.
    pub fn imported_classes(self) -> Vec<Class> {
        let names: &[_] = match self {
            Self::Core => &[],
            Self::Video => &[
                ("Context", "CudaGstContext"),
                ("Stream", "CudaGstStream"),
                ("Tensor", "CudaGstTensor"),
                ("gst::Element", "GstElement"),
                ("gst::Plugin", "GstPlugin"),
            ],
        };
        let class = |&(name, c): &(&str, &str)| Class {
            namespace: self,
            name: name.into(),
            c: c.into(),
            doc: Vec::new(),
            boxed: false,
            settings: Vec::new(),
        };
        names.iter().map(class).collect()
    }
}

#[derive(Clone)]
pub struct Class {
    pub namespace: Namespace,
    pub name: String,
    pub c: String,
    pub doc: Vec<String>,
    pub boxed: bool,
    /// The name and the text of each writable property.
    pub settings: Vec<(String, String)>,
}

impl Class {
    /// Whether it is one of CUDA's records, which `records.h` or `cuda.h` defines.
    pub fn is_cudas(&self) -> bool {
        self.c.starts_with("CU")
    }

    pub fn symbol(&self, suffix: &str) -> String {
        self.namespace.symbol(&format!("{}_{suffix}", self.name.to_snake_case()))
    }
}
