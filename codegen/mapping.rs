//! The one table of types that may cross the C boundary.
//!
//! In a template, `$` stands for the parameter's name, or for the value being returned.

use super::api::Class;
use super::enums::Enum;
use super::namespace::Namespace;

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
    /// Whether it is a result that only says that there was no error.
    pub is_success: bool,
}

pub struct Companion {
    pub name: &'static str,
    pub c: &'static str,
    pub ffi: &'static str,
    pub annotations: &'static str,
}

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
    row(&format!("const {c} *"), &format!("*const {element}"), "(array length=n_$)", convert)
        .with("n_$", "gsize", "usize", "")
}

impl Mapping {
    fn with(mut self, name: &'static str, c: &'static str, ffi: &'static str, annotations: &'static str) -> Self {
        self.companions.push(Companion { name, c, ffi, annotations });
        self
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
        Some(row(&format!("{c} **"), &ffi, "(array length=n_$) (nullable)", &convert).with("n_$", "gsize", "usize", ""))
    }

    /// What the function that finishes a task takes.
    pub fn async_result(&self) -> Mapping {
        row("GAsyncResult *", "*mut GAsyncResult", "", "$")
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
            let annotations = "(nullable) (scope async) (closure user_data)";
            return Some(cancellable.with("callback", "GAsyncReadyCallback", "GAsyncReadyCallback", annotations).with(
                "user_data",
                "gpointer",
                "*mut c_void",
                "",
            ));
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
                ..row("gpointer", "*mut c_void", "", "from_c::space($, $_size, \"$\")?")
                    .with("$_size", "gsize", "usize", "")
            },
            "&Value" => row("const GValue *", "*const Value", "", "from_c::borrowed($, \"$\")?"),
            "&[Value]" => array("GValue", "Value"),
            "Owner" => row("CudaGstReleaseFunc", "ReleaseFunc", "(nullable) (scope async) (closure user_data)", "$")
                .with("user_data", "gpointer", "*mut c_void", ""),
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
            _ => {
                if let Some(c) = number(ty) {
                    row(c, ty, "", "$")
                } else if let Some(e) = self.enumeration(ty) {
                    row(e.in_prototypes(), "i32", "", "from_c::member($, \"$\")?")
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
            "()" if throws => Mapping { is_success: true, ..row("gboolean", "i32", "", "1") },
            "()" => row("void", "()", "", "$"),
            "bool" => row("gboolean", "i32", "", "i32::from($)").property(),
            "String" => row("gchar *", "*mut c_char", OWNED, "to_c::string(&$)").property(),
            "PathBuf" => row("gchar *", "*mut c_char", "(transfer full) (type filename)", "to_c::path(&$)"),
            "OwnedFd" => row("gint", "to_c::Fd", "", "to_c::fd($)"),
            "Bytes" => row("GBytes *", "*mut GBytes", OWNED, "to_c::bytes($)"),
            "gst::Buffer" => row("GstBuffer *", "*mut GstBuffer", OWNED, "$.into_glib_ptr()"),
            "gst::Caps" => row("GstCaps *", "*mut GstCaps", OWNED, "$.into_glib_ptr()"),
            "VideoFormat" => row("GstVideoFormat", "i32", "", "$.into_glib()").property(),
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
                        row(&format!("{c} *"), &format!("*mut {element}"), annotations, "to_c::array(&$, length)").with(
                            "length",
                            "gsize *",
                            "*mut usize",
                            "(out) (optional)",
                        )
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
