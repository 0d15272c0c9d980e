//! A class whose whole state is one Rust value.

/// Declares a class of the public API, as the core's macro of this name does: `pub struct Name(State);`.
///
/// It extends `Resource`. With `#[settings]` it is a plain object, whose state is `Settable` and behind a lock.
macro_rules! class {
    ($(#[doc = $doc:literal])* #[settings] pub struct $name:ident($state:ty);) => {
        glib::wrapper! {
            $(#[doc = $doc])*
            pub struct $name(ObjectSubclass<Instance>);
        }

        #[derive(Default)]
        pub struct Instance($crate::sync::Mutex<$state>);

        const _: () = {
            use glib::subclass::prelude::*;
            use $crate::ffi::property::Settable;

            #[glib::object_subclass]
            impl ObjectSubclass for Instance {
                const NAME: &'static str = concat!("CudaGstVideo", stringify!($name));
                type Type = $name;
            }

            impl ObjectImpl for Instance {
                fn properties() -> &'static [glib::ParamSpec] {
                    static SPECS: std::sync::LazyLock<Vec<glib::ParamSpec>> = std::sync::LazyLock::new(<$state>::specs);
                    &SPECS
                }

                fn set_property(&self, _: usize, value: &glib::Value, spec: &glib::ParamSpec) {
                    self.0.lock().set(spec.name(), value);
                }

                fn property(&self, _: usize, spec: &glib::ParamSpec) -> glib::Value {
                    self.0.lock().get(spec.name())
                }
            }

            impl $name {
                fn inner(&self) -> &$crate::sync::Mutex<$state> {
                    &self.imp().0
                }
            }
        };
    };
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
