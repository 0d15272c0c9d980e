//! The C headers, with the annotations that g-ir-scanner reads.

use heck::ToShoutySnakeCase;

use super::api::{Api, Function};
use super::enums::Enum;
use super::namespace::Class;

const NOTICE: &str =
    "/* Generated from the Rust source by scripts/regenerate. SPDX-License-Identifier: MIT */\n\n#pragma once\n";

/// CUDA's own types, for programs that build without `cuda.h`.
pub fn cuda(enums: &[Enum], records: &str) -> String {
    let definitions: String = enums.iter().filter(|e| e.is_cudas()).map(definition).collect();
    format!(
        r"{NOTICE}
#include <glib.h>

#ifndef __GI_SCANNER__
#if !defined(CUDA_GST_NO_CUDA_H) && defined(__has_include)
#if __has_include(<cuda.h>)
#include <cuda.h>
#endif
#endif
#endif

/* With cuda.h, CUGLDeviceList is left to cudaGL.h, which needs OpenGL's headers. These names are always there. */
#ifdef __GI_SCANNER__
#define CudaGstGLDeviceList CUGLDeviceList
#else
typedef guint CudaGstGLDeviceList;
enum {{ CUDA_GST_GL_DEVICE_LIST_ALL = 1, CUDA_GST_GL_DEVICE_LIST_CURRENT_FRAME, CUDA_GST_GL_DEVICE_LIST_NEXT_FRAME }};
#endif

#ifndef __cuda_cuda_h__
{definitions}
{records}
#endif
"
    )
}

pub fn api(api: &Api, enums: &[Enum]) -> String {
    let mut body: String = enums.iter().filter(|e| !e.is_cudas()).map(definition).collect();
    body.push('\n');
    body.extend(enums.iter().map(|e| format!("GType {} (void);\n", e.get_type())));
    body.extend(api.classes.iter().map(|class| declaration(api, class)));
    body.extend(api.functions.iter().map(prototype));
    format!(
        r#"{NOTICE}
#include <gio/gio.h>

#include "cudagst-cuda.h"

G_BEGIN_DECLS

#define CUDA_GST_ERROR (cuda_gst_error_quark ())

/**
 * cuda_gst_error_quark:
 *
 * The domain of the library's errors, whose codes are `CudaGstError`.
 *
 * Returns: the domain's quark
 */
GQuark cuda_gst_error_quark (void);

/**
 * CudaGstReleaseFunc:
 * @user_data: (closure): what was passed with the function
 *
 * Says that the library no longer needs a wrapped handle or borrowed memory.
 * It is called once, from whichever call finds that so, on that call's thread,
 * and also when wrapping fails. An asynchronous call has threads of its own.
 * A GJS script's is called from the main loop, unless close() was the cause.
 */
typedef void (*CudaGstReleaseFunc) (gpointer user_data);

/**
 * CudaGstInterruptFunc:
 *
 * Called about every 20 ms during a wait, on the thread that waits.
 *
 * Returns: whether to end the wait
 */
typedef gboolean (*CudaGstInterruptFunc) (void);
{body}
G_END_DECLS
"#
    )
}

pub fn video(api: &Api) -> String {
    let registered = |e: &Enum| {
        let (name, get_type) = (e.rust.to_shouty_snake_case(), e.get_type());
        format!("{}GType {get_type} (void);\n#define CUDA_GST_VIDEO_TYPE_{name} ({get_type} ())\n", definition(e))
    };
    let mut body: String = api.enums.iter().map(registered).collect();
    body.extend(api.classes.iter().map(|class| declaration(api, class)));
    body.extend(api.functions.iter().map(prototype));
    format!(
        "{NOTICE}\n#include <cudagst/cudagst.h>\n#include <gst/video/video.h>\n\nG_BEGIN_DECLS\n{body}\nG_END_DECLS\n"
    )
}

fn definition(e: &Enum) -> String {
    let members = e.members.iter().filter(|m| m.name == m.spelled);
    let mut head = vec![format!("{}:", e.c)];
    head.extend(members.clone().map(|m| format!("@{}{}: {}", e.prefix, m.name, m.doc)));
    let lines: Vec<_> = members.map(|m| format!("  {}{} = {}", e.prefix, m.name, m.value)).collect();
    format!("{}typedef enum {{\n{}\n}} {};\n", comment(&head, &e.doc, &[]), lines.join(",\n"), e.c)
}

fn comment(head: &[String], doc: &[String], tail: &[String]) -> String {
    let doc = doc.iter().map(|line| line.strip_prefix(' ').unwrap_or(line).to_owned()).collect();
    let parts = [head.to_vec(), doc, tail.to_vec()].into_iter().filter(|part| !part.is_empty());
    let lines = parts.collect::<Vec<_>>().join(&String::new());
    let body: String =
        lines.iter().map(|line| format!(" * {}", with_strings_as_code(line)).trim_end().to_owned() + "\n").collect();
    format!("\n/**\n{body} */\n")
}

/// The reference reads comments as Markdown, which would take the `<float>` of "scale<float>" for a tag.
fn with_strings_as_code(line: &str) -> String {
    let parts: Vec<_> = line.split('"').collect();
    let join = |pair: &[&str]| match pair {
        [text, string] => format!("{text}`\"{string}\"`"),
        rest => rest.concat(),
    };
    if parts.len() % 2 == 0 || line.contains("`\"") { line.into() } else { parts.chunks(2).map(join).collect() }
}

fn declaration(api: &Api, class: &Class) -> String {
    let (c, upper) = (&class.c, class.name.to_shouty_snake_case());
    let prefix = class.namespace.name().to_shouty_snake_case();
    let (get_type, gtype) = (class.symbol("get_type"), format!("{prefix}_TYPE_{upper}"));
    let mut out = comment(&[format!("{c}:")], &class.doc, &[]);
    if !class.is_cudas() {
        out += &format!("typedef struct _{c} {c};\n");
    }
    out += &format!("GType {get_type} (void);\n#define {gtype} ({get_type} ())\n");
    if class.boxed {
        let (copy, free) = (class.symbol("copy"), class.symbol("free"));
        let head = |title: String| [title, format!("@self: the `{c}`")];
        let copied = ["Returns: (transfer full): the copy".into()];
        out += &comment(
            &head(format!("{copy}:")),
            &[format!("Copies the value. Free the copy with `{free}()`.")],
            &copied,
        );
        out += &format!("{c} *{copy} (const {c} *self);\n");
        // Any other language frees its values itself, and would do so a second time.
        out += &comment(&head(format!("{free}: (skip)")), &["Frees the value.".into()], &[]);
        out += &format!("void {free} ({c} *self);\n");
        out += &format!("G_DEFINE_AUTOPTR_CLEANUP_FUNC ({c}, {free})\n");
    } else {
        out += &format!("#define {prefix}_{upper}(object) (G_TYPE_CHECK_INSTANCE_CAST ((object), {gtype}, {c}))\n");
        out += &format!("#define {prefix}_IS_{upper}(object) (G_TYPE_CHECK_INSTANCE_TYPE ((object), {gtype}))\n");
        out += &format!("G_DEFINE_AUTOPTR_CLEANUP_FUNC ({c}, g_object_unref)\n");
    }
    out.extend(
        api.properties_of(class)
            .map(|(name, getter)| comment(&[format!("{c}:{name}:")], &getter.doc.description(), &[])),
    );
    out.extend(
        class.settings.iter().map(|(name, text)| comment(&[format!("{c}:{name}:")], std::slice::from_ref(text), &[])),
    );
    out
}

fn prototype(function: &Function) -> String {
    let params = function.c_parameters();
    let tag =
        |label: &str, annotations: &str, text: Option<String>| match (annotations.trim(), text.unwrap_or_default()) {
            ("", text) => format!("{label}: {text}"),
            (annotations, text) => format!("{label}: {annotations}: {text}"),
        };
    let symbol = function.symbol();
    let skip = function.params.iter().any(|(_, mapping)| mapping.c_only);
    let mut head = vec![format!("{symbol}:{}", if skip { " (skip)" } else { "" })];
    head.extend(params.iter().map(|it| tag(&format!("@{}", it.name), &it.annotations, it.doc.clone())));
    let returns = &function.returns;
    let tail =
        Vec::from_iter((returns.c != "void").then(|| tag("Returns", &returns.annotations, function.result_doc())));

    let typed = |ty: &str, name: &str| format!("{ty}{}{name}", if ty.ends_with('*') { "" } else { " " });
    let list: Vec<_> = params.iter().map(|it| typed(it.c, &it.name)).collect();
    let list = if list.is_empty() { "void".into() } else { list.join(", ") };
    format!("{}{} ({list});\n", comment(&head, &function.doc.description(), &tail), typed(&returns.c, &symbol))
}
