//! The enums of `enums.txt`, `attributes.txt` and `errors.txt`.
//!
//! They are open integers, since a newer driver may return a value that we lack.

use std::borrow::Cow;
use std::ffi::CStr;

/// One name of an enum's value.
pub(crate) struct Member {
    pub(crate) value: i32,
    pub(crate) identifier: &'static CStr,
    pub(crate) nick: &'static CStr,
}

pub(crate) trait Enumeration: Copy + 'static {
    const C_NAME: &'static CStr;
    const IS_FLAGS: bool;
    const MEMBERS: &'static [Member];

    fn raw(self) -> i32;

    /// The member with this value, if there is one.
    fn from_raw(value: i32) -> Option<Self>;

    fn member(self) -> Option<&'static Member> {
        Self::MEMBERS.iter().find(|member| member.value == self.raw())
    }

    /// The C identifier, for messages.
    fn name(self) -> Cow<'static, str> {
        self.member().map(|member| member.identifier.to_string_lossy()).unwrap_or_default()
    }
}

macro_rules! registered_enum {
    ($name:ident, $c_name:literal, $is_flags:literal, $($member:ident = $value:literal, $identifier:literal, $nick:literal;)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name(pub(crate) i32);

        #[allow(dead_code, reason = "the library itself needs only some members")]
        impl $name {
            $(pub const $member: Self = Self($value);)*
        }

        impl Enumeration for $name {
            const C_NAME: &'static CStr = $c_name;
            const IS_FLAGS: bool = $is_flags;
            const MEMBERS: &'static [Member] = &[$(Member { value: $value, identifier: $identifier, nick: $nick }),*];

            fn raw(self) -> i32 {
                self.0
            }

            fn from_raw(value: i32) -> Option<Self> {
                Self(value).member().map(|_| Self(value))
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/enums.rs"));
