//! A subclass of `CudaGstResource` whose whole state is one Rust value.

/// Declares a class of the public API, as the core's macro of this name does: `pub struct Name(State);`.
macro_rules! class {
    ($(#[doc = $doc:literal])* pub struct $name:ident($state:ty);) => {
        glib::wrapper! {
            $(#[doc = $doc])*
            pub struct $name(ObjectSubclass<Instance>) @extends $crate::ffi::cudagst::Resource;
        }

        #[derive(Default)]
        pub struct Instance($state);

        const _: () = {
            use glib::subclass::prelude::*;
            use $crate::ffi::property::Properties;

            #[glib::object_subclass]
            impl ObjectSubclass for Instance {
                const NAME: &'static str = concat!("CudaGstVideo", stringify!($name));
                type Type = $name;
                type ParentType = $crate::ffi::cudagst::Resource;
            }

            impl ObjectImpl for Instance {
                fn properties() -> &'static [glib::ParamSpec] {
                    static SPECS: std::sync::LazyLock<Vec<glib::ParamSpec>> = std::sync::LazyLock::new($name::specs);
                    &SPECS
                }

                fn property(&self, id: usize, _: &glib::ParamSpec) -> glib::Value {
                    $name::READERS[id - 1](&self.obj())
                }
            }

            impl $name {
                fn inner(&self) -> &$state {
                    &self.imp().0
                }
            }
        };
    };
}
pub(crate) use class;
