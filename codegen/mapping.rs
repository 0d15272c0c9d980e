//! The one table of types that may cross the C boundary.
//!
//! In a template, `$` stands for the parameter's name, or for the value being returned.

use super::enums::Enum;
use super::namespace::{Class, Namespace};

#[derive(Default)]
pub struct Mapping {
    /// The C type and the Rust type that stands for it.
    pub c: String,
    pub ffi: String,
    pub annotations: String,
    /// The expression that crosses the boundary.
    pub convert: String,
    /// The further C parameters that travel with this one.
    pub companions: Vec<Companion>,
    pub fits_property: bool,
    /// Whether it is unsafe to offer to introspected languages.
    pub c_only: bool,
    /// What it is, if the type alone says that.
    pub doc: Option<&'static str>,
}

pub struct Companion {
    pub name: &'static str,
    pub c: &'static str,
    pub ffi: &'static str,
    pub annotations: &'static str,
    pub doc: &'static str,
}

const fn companion(
    name: &'static str,
    [c, ffi]: [&'static str; 2],
    annotations: &'static str,
    doc: &'static str,
) -> Companion {
    Companion { name, c, ffi, annotations, doc }
}

pub const ERROR: Companion =
    companion("error", ["GError **", "*mut *mut GError"], "", "where to put the reason for a failure, or `NULL`");
const LENGTH: Companion = companion("n_$", ["gsize", "usize"], "", "the length of `$`");
const SIZE: Companion = companion("$_size", ["gsize", "usize"], "", "the size of `$`, in bytes");
const RESULT_LENGTH: Companion =
    companion("length", ["gsize *", "*mut usize"], "(out) (optional)", "where to put the length of the result");
const USER_DATA: Companion = companion("user_data", ["gpointer", "*mut c_void"], "", "passed to the callback");
const CALLBACK: Companion = companion(
    "callback",
    ["GAsyncReadyCallback"; 2],
    "(nullable) (scope async) (closure user_data)",
    "called with the outcome, on the caller's main context",
);

pub struct Types<'a> {
    pub namespace: Namespace,
    pub classes: Vec<Class>,
    pub enums: &'a [Enum],
}

const NUMBERS: [(&str, &str); 7] = [
    ("u8", "guint8"),
    ("u16", "guint16"),
    ("u32", "guint"),
    ("i32", "gint"),
    ("u64", "guint64"),
    ("i64", "gint64"),
    ("f64", "gdouble"),
];

/// `T`, given `wrapper<T>`.
pub fn inside<'a>(ty: &'a str, wrapper: &str) -> Option<&'a str> {
    ty.strip_prefix(wrapper)?.strip_prefix('<')?.strip_suffix('>')
}

fn row(c: &str, ffi: &str, annotations: &str, convert: &str) -> Mapping {
    Mapping {
        c: c.into(),
        ffi: ffi.into(),
        annotations: annotations.into(),
        convert: convert.into(),
        ..Mapping::default()
    }
}

fn number(ty: &str) -> Option<&'static str> {
    NUMBERS.iter().find(|(rust, _)| *rust == ty).map(|(_, c)| *c)
}

fn array(c: &str, element: &str) -> Mapping {
    let convert = "from_c::array($, n_$, \"$\")?";
    row(&format!("const {c} *"), &format!("*const {element}"), "(array length=n_$)", convert).with(LENGTH)
}

impl Mapping {
    fn with(mut self, companion: Companion) -> Self {
        self.companions.push(companion);
        self
    }

    fn described(self, doc: &'static str) -> Self {
        Self { doc: Some(doc), ..self }
    }

    /// The C type, without its qualifier and its stars.
    pub fn c_name(&self) -> &str {
        self.c.trim_start_matches("const ").trim_end_matches([' ', '*'])
    }

    fn property(self) -> Self {
        Self { fits_property: true, ..self }
    }
}

impl Types<'_> {
    fn class(&self, name: &str) -> Option<&Class> {
        self.classes.iter().find(|class| class.name == name)
    }

    fn enumeration(&self, name: &str) -> Option<&Enum> {
        self.enums.iter().find(|e| e.rust == name)
    }

    /// An array of pointers: to boxed values for `&T`, and to objects for `T`.
    fn list(&self, element: &str) -> Option<Mapping> {
        let name = element.trim_start_matches('&');
        let Class { c, boxed, .. } = self.class(name).filter(|class| class.boxed == (name != element))?;
        let (ffi, read) = if *boxed {
            (format!("*const *const {name}"), "values")
        } else {
            ("*const *mut GObject".into(), "objects")
        };
        let convert = format!("from_c::{read}::<{name}>($, n_$, \"$\")?");
        Some(row(&format!("{c} **"), &ffi, "(array length=n_$) (nullable)", &convert).with(LENGTH))
    }

    /// What the function that finishes a task takes.
    pub fn async_result(&self) -> Mapping {
        row("GAsyncResult *", "*mut GAsyncResult", "", "$").described("what the callback was given")
    }

    pub fn parameter(&self, ty: &str) -> Option<Mapping> {
        if let Some(inner) = inside(ty, "Option").filter(|inner| inner.starts_with('&')) {
            let inner = self.parameter(inner)?;
            let borrow = inner.convert.trim_start_matches('&').strip_suffix('?')?;
            let convert = format!("(!$.is_null()).then(|| {borrow}).transpose()?.as_deref()");
            return Some(Mapping { convert, annotations: format!("{} (nullable)", inner.annotations), ..inner });
        }
        if inside(ty, "Task").is_some() {
            let cancellable = row("GCancellable *", "*mut GCancellable", "(nullable)", "task");
            return Some(cancellable.described("ends the wait, but not the work").with(CALLBACK).with(USER_DATA));
        }
        let text = |annotations, convert| row("const gchar *", "*const c_char", annotations, convert);
        Some(match ty {
            "bool" => row("gboolean", "i32", "", "$ != 0"),
            "&str" => text("", "from_c::utf8($, \"$\")?"),
            "&CStr" => text("", "from_c::text($, \"$\")?"),
            "&Path" => text("(type filename)", "from_c::path($, \"$\")?"),
            "&[&str]" => row(
                "const gchar *const *",
                "*const *const c_char",
                "(array zero-terminated=1)",
                "&from_c::strings($, \"$\")?",
            ),
            "&[u8]" => row("GBytes *", "*mut GBytes", "", "from_c::bytes($, \"$\")?"),
            "Bytes" => row("GBytes *", "*mut GBytes", "", "from_c::kept_bytes($, \"$\")?"),
            "&mut[MaybeUninit<u8>]" => Mapping {
                c_only: true,
                ..row("gpointer", "*mut c_void", "", "from_c::space($, $_size, \"$\")?").with(SIZE)
            },
            "&Value" => row("const GValue *", "*const Value", "", "from_c::borrowed($, \"$\")?"),
            "&[Value]" => array("GValue", "Value"),
            "Owner" => row("CudaGstReleaseFunc", "ReleaseFunc", "(nullable) (scope async) (closure user_data)", "$")
                .with(USER_DATA),
            "NativeOwner" => {
                Mapping { c_only: true, convert: "NativeOwner { _owner: $ }".into(), ..self.parameter("Owner")? }
            }
            "Interrupt" => Mapping {
                c_only: true,
                ..row("CudaGstInterruptFunc", "InterruptFunc", "(nullable) (scope forever)", "Interrupt::new($)")
            },
            "&gst::Sample" | "&gst::Caps" => {
                let (rust, c) = (&ty[1..], ty.replace("&gst::", "Gst"));
                let convert = format!("&*from_c::mini_object::<{rust}>($, \"$\")?");
                row(&format!("{c} *"), "*mut GstMiniObject", "", &convert)
            }
            "Option<gst::ClockTime>" => row("GstClockTime", "u64", "", "from_c::time($)"),
            "VideoOrientationMethod" => row("GstVideoOrientationMethod", "i32", "", "from_c::orientation($)"),
            _ => {
                if let Some(c) = number(ty) {
                    row(c, ty, "", "$")
                } else if let Some(e) = self.enumeration(ty) {
                    row(e.in_prototypes(), "i32", "", "registry::member($, \"$\")?")
                } else if let Some(element) = ty.strip_prefix("&[").and_then(|rest| rest.strip_suffix(']')) {
                    number(element).map(|c| array(c, element)).or_else(|| self.list(element))?
                } else if let Some(name) = ty.strip_prefix("&mut") {
                    let Class { c, .. } = self.class(name).filter(|class| class.boxed)?;
                    row(&format!("{c} *"), &format!("*mut {name}"), "", "from_c::lent($, \"$\")?")
                } else {
                    let Class { name, c, boxed, .. } = self.class(ty.strip_prefix('&')?)?;
                    if *boxed {
                        let convert = "from_c::borrowed($, \"$\")?";
                        row(&format!("const {c} *"), &format!("*const {name}"), "", convert)
                    } else {
                        let convert = format!("from_c::object::<{name}>(&$, \"$\")?");
                        row(&format!("{c} *"), "*mut GObject", "", &convert)
                    }
                }
            }
        })
    }

    /// Whatever is returned belongs to the caller: another thread may close the object that it came from.
    pub fn result(&self, ty: &str, throws: bool) -> Option<Mapping> {
        if ty == "Option<gst::ClockTime>" {
            return Some(row("GstClockTime", "u64", "", "$.into_glib()"));
        }
        if let Some(inner) = inside(ty, "Option") {
            let inner = self.result(inner, throws).filter(|inner| inner.ffi.starts_with('*'))?;
            let convert = format!("match $ {{ Some($) => {}, None => std::ptr::null_mut() }}", inner.convert);
            return Some(Mapping { convert, annotations: format!("{} (nullable)", inner.annotations), ..inner });
        }
        const OWNED: &str = "(transfer full)";
        Some(match ty {
            "()" if throws => row("gboolean", "i32", "", "1").described("`TRUE`, or `FALSE` with `error` set"),
            "()" => row("void", "()", "", "$"),
            "bool" => row("gboolean", "i32", "", "i32::from($)").property(),
            "String" => row("gchar *", "*mut c_char", OWNED, "to_c::string(&$)").property(),
            "PathBuf" => row("gchar *", "*mut c_char", "(transfer full) (type filename)", "to_c::path(&$)"),
            "OwnedFd" => row("gint", "to_c::Fd", "", "to_c::fd($)"),
            "Bytes" => row("GBytes *", "*mut GBytes", OWNED, "to_c::bytes($)"),
            "gst::Buffer" => row("GstBuffer *", "*mut GstBuffer", OWNED, "$.into_glib_ptr()"),
            "gst::Caps" => row("GstCaps *", "*mut GstCaps", OWNED, "$.into_glib_ptr()"),
            "VideoFormat" => row("GstVideoFormat", "i32", "", "$.into_glib()").property(),
            "VideoColorMatrix" | "VideoColorRange" | "VideoOrientationMethod" => {
                row(&format!("Gst{ty}"), "i32", "", "$.into_glib()")
            }
            "VideoChromaSite" => row("GstVideoChromaSite", "u32", "", "$.into_glib()"),
            "Delivery" => Mapping { convert: "to_c::list($.claim()?)".into(), ..self.result("Vec<Frame>", throws)? },
            "Vec<String>" => {
                row("gchar **", "*mut *mut c_char", "(transfer full) (array zero-terminated=1)", "to_c::strings(&$)")
            }
            _ => {
                if let Some(c) = number(ty) {
                    row(c, ty, "", "$").property()
                } else if let Some(e) = self.enumeration(ty) {
                    row(&e.c, "i32", "", "$.0").property()
                } else if let Some(element) = inside(ty, "Vec") {
                    if let Some(c) = number(element) {
                        let annotations = "(transfer full) (array length=length)";
                        row(&format!("{c} *"), &format!("*mut {element}"), annotations, "to_c::array(&$, length)")
                            .with(RESULT_LENGTH)
                    } else {
                        let annotations = format!("{OWNED} (element-type {})", self.class(element)?.c);
                        row("GList *", "*mut GList", &annotations, "to_c::list($)")
                    }
                } else if self.class(ty)?.boxed {
                    row(&format!("{} *", self.class(ty)?.c), &format!("*mut {ty}"), OWNED, "to_c::boxed($)")
                } else {
                    row(&format!("{} *", self.class(ty)?.c), "*mut GObject", OWNED, "to_c::object($)").property()
                }
            }
        })
    }
}
