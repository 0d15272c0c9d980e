//! The core's C API as Rust declarations, for `cudagst-sys`.

use super::api::Api;
use super::enums::Enum;
use super::trampolines::parameters;

pub fn rust(api: &Api, enums: &[Enum]) -> String {
    // A boxed value is opaque outside the core.
    let spell = |ffi: &str| {
        let word = |word| match word {
            "Value" => "GValue",
            "to_c::Fd" => "i32",
            _ if api.classes.iter().any(|class| class.name == word) => "c_void",
            _ => word,
        };
        ffi.split(' ').map(word).collect::<Vec<_>>().join(" ")
    };
    let mut out: String = enums.iter().map(enumeration).collect();
    out += "unsafe extern \"C\" {\n    pub safe fn cuda_gst_error_quark() -> GQuark;\n";
    for symbol in enums.iter().map(Enum::get_type).chain(api.classes.iter().map(|class| class.symbol("get_type"))) {
        out += &format!("    pub safe fn {symbol}() -> GType;\n");
    }
    for class in api.classes.iter().filter(|class| class.boxed) {
        out += &format!("    pub fn {}(this: *const c_void) -> *mut c_void;\n", class.symbol("copy"));
        out += &format!("    pub fn {}(this: *mut c_void);\n", class.symbol("free"));
    }
    for function in &api.functions {
        let (symbol, returns) = (function.symbol(), spell(&function.returns.ffi));
        out += &format!("    pub fn {symbol}({}) -> {returns};\n", parameters(function, spell));
    }
    out + "}\n"
}

fn enumeration(Enum { rust, members, .. }: &Enum) -> String {
    let constants: String = members
        .iter()
        .map(|it| format!("    pub const {}: Self = Self({});\n", it.name.to_uppercase(), it.value))
        .collect();
    format!(
        "#[derive(Clone, Copy, Debug, PartialEq)]\npub struct {rust}(pub i32);\n\nimpl {rust} {{\n{constants}}}\n\n"
    )
}
