//! The kernels in `cuda`, which are compiled and loaded on first use.

use std::sync::{Arc, Weak};

use glib::prelude::*;
use glib::{StrV, WeakRef};

use crate::ffi::cudagst::{Closing, Kernel, Module, Stream};
use crate::sync::Mutex;
use crate::types::Result;

/// A kernel is kept by the streams that have used it. A list of our own would keep its context for ever.
struct Loaded {
    kernel: Kernel,
    users: Mutex<Vec<WeakRef<Stream>>>,
}

fn source_of(name: &str) -> String {
    let own = match name {
        "prepare" | "map_boxes" => include_str!("cuda/prepare.cu"),
        "suppress" => include_str!("cuda/suppress.cu"),
        _ => include_str!("cuda/draw.cu"),
    };
    [include_str!("cuda/pixels.cu"), own].concat()
}

pub(super) fn kernel(stream: &Stream, name: &'static str) -> Result<Kernel> {
    type Known = ((u64, &'static str), Weak<Loaded>);
    static KNOWN: Mutex<Vec<Known>> = Mutex::new(Vec::new());
    let context = stream.context()?;
    let key = (context.handle(), name);
    let known = KNOWN.lock().iter().filter(|(known, _)| *known == key).find_map(|(_, loaded)| loaded.upgrade());
    let loaded = match known {
        Some(loaded) => loaded,
        None => {
            let module = Module::from_source(&context, &source_of(name), &StrV::from(["-w"]))?;
            let loaded = Arc::new(Loaded { kernel: module.kernel(name)?, users: Mutex::default() });
            let mut all = KNOWN.lock();
            all.retain(|(_, loaded)| loaded.strong_count() > 0);
            all.push((key, Arc::downgrade(&loaded)));
            loaded
        }
    };
    let (kernel, mut users) = (loaded.kernel.clone(), loaded.users.lock());
    if !users.iter().any(|user| user == stream) {
        let (gone, kept) = (WeakRef::<Stream>::new(), loaded.clone());
        users.retain(|user| *user != gone);
        users.push(stream.downgrade());
        stream.add_weak_ref_notify(move || drop(kept));
    }
    Ok(kernel)
}
