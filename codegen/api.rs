//! Finds the public API: each `class!` and `boxed!`, their `pub` methods, and the free `pub` functions.

use std::fs;
use std::path::{Path, PathBuf};

use heck::{ToShoutySnakeCase, ToSnakeCase};
use quote::ToTokens;
use syn::{Attribute, Expr, FnArg, ImplItem, Item, Lit, Meta, ReturnType, Signature, Visibility};

use super::Result;
use super::comment::{Comment, RETURNS};
use super::enums::{Enum, Member};
use super::mapping::{self, Companion, Mapping};
use super::namespace::{Class, Namespace};

pub struct Api {
    pub classes: Vec<Class>,
    pub functions: Vec<Function>,
    /// Those that derive `glib::Enum`.
    pub enums: Vec<Enum>,
}

pub struct Function {
    pub namespace: Namespace,
    pub class: Option<String>,
    pub name: String,
    pub doc: Comment,
    /// A method's instance comes first, named `self`.
    pub params: Vec<(String, Mapping)>,
    pub returns: Mapping,
    pub throws: bool,
    pub role: Role,
}

/// A function whose last parameter is a `Task<T>` becomes a pair. Each has the `T`.
pub enum Role {
    Plain,
    Starts(String),
    Finishes(String),
}

pub struct CParameter<'a> {
    pub name: String,
    pub c: &'a str,
    pub ffi: &'a str,
    pub annotations: String,
    pub doc: Option<String>,
}

impl CParameter<'_> {
    fn beside(main: &str, Companion { name, c, ffi, annotations, doc }: &Companion) -> Self {
        let doc = Some(doc.replace('$', main));
        Self { name: name.replace('$', main), c, ffi, annotations: annotations.to_string(), doc }
    }
}

impl Function {
    pub fn symbol(&self) -> String {
        let class = self.class.as_ref().map(|class| class.to_snake_case() + "_");
        self.namespace.symbol(&(class.unwrap_or_default() + &self.name))
    }

    /// What messages call it.
    pub fn label(&self) -> String {
        self.class.as_ref().map_or_else(|| self.name.clone(), |class| format!("{class}.{}", self.name))
    }

    /// The C function's parameters.
    pub fn c_parameters(&self) -> Vec<CParameter<'_>> {
        let mut all = Vec::new();
        for (name, mapping) in self.params.iter().map(|(name, mapping)| (name.as_str(), mapping)) {
            let own = self.doc.tag(&format!("@{name}")).or(mapping.doc).map(String::from);
            let doc = if name == "self" { Some(format!("the `{}`", mapping.c_name())) } else { own };
            let annotations = mapping.annotations.replace('$', name);
            all.push(CParameter { name: name.into(), c: &mapping.c, ffi: &mapping.ffi, annotations, doc });
            all.extend(mapping.companions.iter().map(|companion| CParameter::beside(name, companion)));
        }
        let failure = self.throws.then_some(&mapping::ERROR);
        all.extend(self.returns.companions.iter().chain(failure).map(|companion| CParameter::beside("", companion)));
        all
    }

    /// Success and a constructor's object need no `Returns` tag.
    pub fn result_doc(&self) -> Option<String> {
        let made = self.name.starts_with("new").then(|| format!("the new `{}`", self.returns.c_name()));
        self.doc.tag(RETURNS).or(self.returns.doc).map(String::from).or(made)
    }

    fn check_comment(&self) -> Result<()> {
        let (label, parameters) = (self.label(), self.c_parameters());
        let is_stray = |tag: &&str| !parameters.iter().any(|parameter| parameter.name == *tag);
        if let Some(bare) = parameters.iter().find(|parameter| parameter.doc.is_none()) {
            Err(format!("the comment of {label} needs a line `@{}: …`", bare.name).into())
        } else if let Some(stray) = self.doc.tags.iter().filter_map(|(tag, _)| tag.strip_prefix('@')).find(is_stray) {
            Err(format!("{label} has no parameter `{stray}`, which its comment describes").into())
        } else if self.returns.c != "void" && self.result_doc().is_none() {
            Err(format!("the comment of {label} needs a line `{RETURNS}: …`").into())
        } else {
            Ok(())
        }
    }

    /// The property that a plain getter doubles as.
    pub fn property(&self) -> Option<String> {
        let plain = !self.throws && self.params.len() == 1 && self.params[0].0 == "self";
        let name = self.name.strip_prefix("get_").or(self.name.strip_prefix("is_"))?;
        (plain && self.returns.fits_property).then(|| name.replace('_', "-"))
    }
}

impl Api {
    pub fn properties_of<'a>(&'a self, class: &'a Class) -> impl Iterator<Item = (String, &'a Function)> {
        let methods = self.functions.iter().filter(|f| !class.boxed && f.class.as_ref() == Some(&class.name));
        methods.filter_map(|f| Some((f.property()?, f)))
    }
}

pub fn read(src: &Path, namespace: Namespace, enums: &[Enum]) -> Result<Api> {
    let mut items = Vec::new();
    for path in rust_files(src)? {
        let file = syn::parse_file(&fs::read_to_string(&path)?);
        items.extend(file.map_err(|error| format!("{}: {error}", path.display()))?.items);
    }
    let mut classes = items.iter().filter_map(|item| class(item, namespace)).collect::<Result<Vec<_>>>()?;
    classes.sort_by(|a, b| a.name.cmp(&b.name));

    let types = mapping::Types { namespace, classes: [classes.clone(), namespace.imported_classes()].concat(), enums };
    let mut functions = Vec::new();
    for item in &items {
        match item {
            Item::Fn(f) if is_public(&f.vis) && f.sig.ident != "main" => {
                functions.extend(function(None, &f.attrs, &f.sig, &types)?)
            }
            Item::Impl(block) if classes.iter().any(|class| class.name == text(&block.self_ty)) => {
                for member in &block.items {
                    if let ImplItem::Fn(f) = member
                        && is_public(&f.vis)
                    {
                        functions.extend(function(Some(text(&block.self_ty)), &f.attrs, &f.sig, &types)?);
                    }
                }
            }
            _ => {}
        }
    }
    functions.iter().try_for_each(Function::check_comment)?;
    functions.sort_by_key(|f| (f.class.clone(), f.name.clone()));
    let mut enums: Vec<_> = items.iter().filter_map(|item| derived_enum(item, namespace)).collect();
    enums.sort_by(|a, b| a.c.cmp(&b.c));
    Ok(Api { classes, functions, enums })
}

fn derived_enum(item: &Item, namespace: Namespace) -> Option<Enum> {
    let Item::Enum(declared) = item else { return None };
    declared.attrs.iter().find(|attr| attr.path().is_ident("enum_type"))?;
    let c = format!("{}{}", namespace.name(), declared.ident);
    let member = |(value, variant): (i32, &syn::Variant)| {
        let name = variant.ident.to_string().to_shouty_snake_case();
        Member { spelled: name.clone(), name, value, doc: doc(&variant.attrs).concat().trim().into() }
    };
    let (prefix, members) = (c.to_shouty_snake_case() + "_", (0..).zip(&declared.variants).map(member).collect());
    Some(Enum { rust: declared.ident.to_string(), c, prefix, is_flags: false, doc: doc(&declared.attrs), members })
}

fn rust_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(rust_files(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    Ok(files)
}

fn class(item: &Item, namespace: Namespace) -> Option<Result<Class>> {
    let Item::Macro(call) = item else { return None };
    let boxed = call.mac.path.is_ident("boxed");
    (boxed || call.mac.path.is_ident("class")).then(|| {
        let declared: syn::ItemStruct = call.mac.parse_body()?;
        let name = declared.ident.to_string();
        let c = match declared.attrs.iter().find(|attr| attr.path().is_ident("record")) {
            Some(record) => record.parse_args::<syn::Ident>()?.to_string(),
            None => format!("{}{name}", namespace.name()),
        };
        let mut doc = doc(&declared.attrs);
        let setting =
            |line: &str| line.strip_prefix(" @")?.split_once(": ").map(|(name, text)| (name.into(), text.into()));
        let settings = doc.extract_if(.., |line| setting(line).is_some()).filter_map(|line| setting(&line)).collect();
        doc.pop_if(|line| line.is_empty());
        Ok(Class { namespace, name, c, doc, boxed, settings })
    })
}

fn function(
    class: Option<String>,
    attrs: &[Attribute],
    sig: &Signature,
    types: &mapping::Types,
) -> Result<Vec<Function>> {
    let (namespace, name) = (types.namespace, sig.ident.to_string());
    let own = class.clone().unwrap_or_default();
    let outside = |ty: &str| format!("{own}::{name}: `{ty}` is not in codegen/mapping.rs; add it, or use pub(crate)");
    let (mut params, mut promised) = (Vec::new(), None);
    for input in &sig.inputs {
        let (param, ty) = match input {
            FnArg::Receiver(receiver) => ("self".into(), text(&receiver.ty)),
            FnArg::Typed(typed) => (text(&typed.pat), text(&typed.ty)),
        };
        promised = mapping::inside(&ty, "Task").map(String::from);
        let param = if promised.is_some() { "cancellable".into() } else { param };
        params.push((param, types.parameter(&ty.replace("Self", &own)).ok_or_else(|| outside(&ty))?));
    }
    let output = match &sig.output {
        ReturnType::Default => "()".into(),
        ReturnType::Type(_, ty) => text(ty).replace("Self", &own),
    };
    let success = mapping::inside(&output, "Result");
    let returns = types.result(success.unwrap_or(&output), success.is_some()).ok_or_else(|| outside(&output))?;
    let mut doc = Comment::parse(doc(attrs)).map_err(|cause| format!("in the comment of {own}::{name}, {cause}"))?;
    if doc.description().is_empty() {
        return Err(format!("{own}::{name} is public, so it needs a doc comment").into());
    }
    let Some(promised) = promised else {
        return Ok(vec![Function {
            namespace,
            class,
            name,
            doc,
            params,
            returns,
            throws: success.is_some(),
            role: Role::Plain,
        }]);
    };
    let stem = name.strip_suffix("_async").ok_or_else(|| format!("{own}::{name} takes a Task, so it needs _async"))?;
    let instance = sig.receiver().and_then(|_| types.parameter(&format!("&{own}"))).map(|this| ("self".into(), this));
    let mut outcome = Comment::parse(vec![format!(
        "The outcome of `{name}()`. If that was cancelled, it is `G_IO_ERROR_CANCELLED`."
    )])?;
    outcome.tags.extend(doc.tags.extract_if(.., |(tag, _)| tag == RETURNS));
    let finish = Function {
        namespace,
        class: class.clone(),
        name: format!("{stem}_finish"),
        doc: outcome,
        params: instance.into_iter().chain([("result".into(), types.async_result())]).collect(),
        returns: types.result(&promised, true).ok_or_else(|| outside(&promised))?,
        throws: true,
        role: Role::Finishes(promised.clone()),
    };
    let returns = types.result("()", false).unwrap_or_default();
    Ok(vec![
        finish,
        Function { namespace, class, name, doc, params, returns, throws: false, role: Role::Starts(promised) },
    ])
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn text(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(' ', "")
}

fn doc(attrs: &[Attribute]) -> Vec<String> {
    let line = |attr: &Attribute| match &attr.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
            _ => None,
        },
        _ => None,
    };
    attrs.iter().filter_map(line).collect()
}
