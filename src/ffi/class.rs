//! A GObject class whose whole state is one Rust value in a [`Slot`].

use glib::prelude::*;

use super::property::PropertyType;
use super::{Borrowed, Slot};
use crate::types::{Error, Result, error};

pub(crate) trait Class: IsA<glib::Object> + glib::object::IsClass {
    type State;
    const NAME: &'static str;

    fn slot(&self) -> &Slot<Self::State>;

    fn from_state(state: Self::State) -> Self {
        let object = glib::Object::new::<Self>();
        object.slot().fill(state);
        object
    }

    /// The state, which stays whole while it is borrowed even if another thread closes the object.
    #[inline(always)]
    fn state(&self) -> Result<Borrowed<'_, Self::State>> {
        self.slot().borrow().ok_or_else(|| unusable(Self::NAME, self.slot().was_filled()))
    }

    /// For plain getters: 0, or its like, once the object is closed.
    fn peek<T: Default>(&self, read: impl FnOnce(&Self::State) -> T) -> T {
        self.slot().borrow().map(|state| read(&state)).unwrap_or_default()
    }
}

impl<T: Class> PropertyType for Option<T> {
    fn spec(name: &str) -> glib::ParamSpec {
        glib::ParamSpecObject::builder::<T>(name).read_only().build()
    }
}

#[cold]
fn unusable(class: &str, was_filled: bool) -> Error {
    if was_filled {
        error!(CLOSED, "the {class} is closed")
    } else {
        error!(INVALID_HANDLE, "the {class} is empty, as g_object_new leaves it; make it with one of its constructors")
    }
}

/// Declares a class of the public API, one to a file: `pub struct Name(State);`, with `#[extends(Parent)]`
/// if its parent is not `GObject`, or `#[base]` if it is abstract.
/// Its plain getters become read-only properties.
macro_rules! class {
    ($(#[doc = $doc:literal])* pub struct $name:ident($state:ty);) => {
        $crate::ffi::class!(@define $(#[doc = $doc])* $name, $state, false, glib::Object,);
    };
    ($(#[doc = $doc:literal])* #[base] pub struct $name:ident($state:ty);) => {
        $crate::ffi::class!(@define $(#[doc = $doc])* $name, $state, true, glib::Object,);

        // SAFETY: the class has no virtual methods, so the trait's defaults are all that it needs.
        unsafe impl<T: glib::subclass::prelude::ObjectImpl> glib::subclass::prelude::IsSubclassable<T> for $name {}
    };
    ($(#[doc = $doc:literal])* #[extends($parent:ty)] pub struct $name:ident($state:ty);) => {
        $crate::ffi::class!(@define $(#[doc = $doc])* $name, $state, false, $parent, @extends $parent);
    };
    (@define $(#[doc = $doc:literal])* $name:ident, $state:ty, $base:literal, $parent:ty, $($extends:tt)*) => {
        glib::wrapper! {
            $(#[doc = $doc])*
            pub struct $name(ObjectSubclass<Instance>) $($extends)*;
        }

        #[derive(Default)]
        pub struct Instance($crate::ffi::Slot<$state>);

        const _: () = {
            use glib::subclass::prelude::*;
            use $crate::ffi::property::Properties;

            #[glib::object_subclass]
            impl ObjectSubclass for Instance {
                const NAME: &'static str = concat!("CudaGst", stringify!($name));
                const ABSTRACT: bool = $base;
                type Type = $name;
                type ParentType = $parent;
            }

            impl ObjectImpl for Instance {
                fn properties() -> &'static [glib::ParamSpec] {
                    static SPECS: std::sync::OnceLock<Vec<glib::ParamSpec>> = std::sync::OnceLock::new();
                    SPECS.get_or_init($name::specs)
                }

                fn property(&self, id: usize, _: &glib::ParamSpec) -> glib::Value {
                    $name::READERS[id - 1](&self.obj())
                }
            }

            impl $crate::ffi::Class for $name {
                type State = $state;
                const NAME: &'static str = stringify!($name);

                #[inline(always)]
                fn slot(&self) -> &$crate::ffi::Slot<$state> {
                    &self.imp().0
                }
            }

            // Any thread may use any object.
            const fn shareable<T: Send + Sync>() {}
            shareable::<$state>();
        };
    };
}
pub(crate) use class;
