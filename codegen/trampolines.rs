//! The `extern "C"` side of each function, and each class's property table.

use super::api::{Api, Function, Role};
use super::enums::Enum;
use super::namespace::Class;

pub fn rust(api: &Api, enums: &[Enum]) -> String {
    let mut out = String::new();
    for e in enums {
        out += &get_type(&e.get_type(), &format!("registry::enum_type::<{}>", e.rust));
        if api.classes.iter().flat_map(|class| api.properties_of(class)).any(|(_, getter)| getter.returns.c == e.c) {
            out += &format!("registry::as_property!({});\n\n", e.rust);
        }
    }
    out.extend(api.enums.iter().map(|e| get_type(&e.get_type(), &format!("{}::static_type", e.rust))));
    for class in &api.classes {
        out += &get_type(&class.symbol("get_type"), &format!("{}::static_type", class.name));
        if class.settings.is_empty() {
            out += &if class.boxed { copy_and_free(class) } else { properties(api, class) };
        }
    }
    out.extend(api.functions.iter().map(trampoline));
    out
}

fn export(symbol: &str, params: &str, returns: &str, body: &str) -> String {
    format!("#[unsafe(no_mangle)]\nunsafe extern \"C\" fn {symbol}({params}) -> {returns} {{\n    {body}\n}}\n\n")
}

/// Importing the library calls most of these, so they share a section, and few pages are read in.
fn get_type(symbol: &str, source: &str) -> String {
    let function = export(symbol, "", "GType", &format!("{source}().into_glib()"));
    format!("#[unsafe(link_section = \".text.startup.types\")]\n{function}")
}

fn copy_and_free(class: &Class) -> String {
    let pointer = format!("*mut {}", class.name);
    let this = format!("this: {pointer}");
    export(&class.symbol("copy"), &this, &pointer, "unsafe { boxed::copy(this) }")
        + &export(&class.symbol("free"), &this, "()", "unsafe { boxed::free(this) }")
}

fn properties(api: &Api, class: &Class) -> String {
    let (mut specs, mut reads) = (String::new(), String::new());
    for (name, getter) in api.properties_of(class) {
        specs += &format!("property::spec({name:?}, Self::{}), ", getter.name);
        reads += &format!("|this| this.{}().to_value(), ", getter.name);
    }
    format!(
        "impl property::Properties for {} {{\n    const READERS: &[fn(&Self) -> Value] = &[{reads}];\n    \
         fn specs() -> Vec<ParamSpec> {{ vec![{specs}] }}\n}}\n\n",
        class.name
    )
}

fn variable(name: &str) -> &str {
    if name == "self" { "this" } else { name }
}

/// The C function's parameters in Rust, with each type as `spell` gives it.
pub fn parameters<'a>(function: &'a Function, spell: impl Fn(&'a str) -> String) -> String {
    let all = function.c_parameters();
    all.iter().map(|it| format!("{}: {}", variable(&it.name), spell(it.ffi))).collect::<Vec<_>>().join(", ")
}

fn trampoline(function: &Function) -> String {
    let (mut prologue, mut arguments) = (String::new(), Vec::new());
    for (name, mapping) in &function.params {
        arguments.push(mapping.convert.replace("\"$\"", &format!("{name:?}")).replace('$', variable(name)));
        if mapping.ffi == "ReleaseFunc" {
            // Taken over first, so that it runs even when another argument is refused.
            prologue += &format!("let {name} = Owner::new({name}, user_data); ");
        }
    }
    for out in &function.returns.companions {
        prologue += &format!("to_c::set({}, 0); ", out.name);
    }
    let (error, unwrap) = if function.throws { ("error", "?") } else { ("std::ptr::null_mut()", "") };
    let (label, path) =
        (function.label(), format!("{}::{}", function.class.as_deref().unwrap_or("crate"), function.name));
    let (call, result) = (format!("{path}({})", arguments.join(", ")), function.returns.convert.replace('$', "result"));
    let guarded = |body: String| format!("unsafe {{ guard({label:?}, {error}, || {{ {body} }}) }}");
    let body = match &function.role {
        Role::Plain => guarded(format!("{prologue}let result = {call}{unwrap}; Ok({result})")),
        Role::Starts(promised) => {
            let source = if function.params[0].0 == "self" { "this" } else { "std::ptr::null_mut()" };
            format!(
                "unsafe {{ task::start::<{promised}>({label:?}, {source}, cancellable, callback, user_data, |task| {call}) }}"
            )
        }
        Role::Finishes(promised) => {
            let start = label.replace("_finish", "_async");
            guarded(format!(
                "task::finish::<{promised}>({start:?}, result, error)?.map_or(Ok(Default::default()), |result| Ok({result}))"
            ))
        }
    };
    export(&function.symbol(), &parameters(function, String::from), &function.returns.ffi, &body)
}
