//! The `GTask` behind an asynchronous call, which any thread may complete.

use std::any::Any;
use std::ffi::c_ulong;
use std::marker::PhantomData;
use std::ptr::{NonNull, null_mut};
use std::sync::Arc;

use gio_sys::{GAsyncReadyCallback, GAsyncResult, GCancellable, GTask};
use glib_sys::{GError, gboolean, gpointer};
use gobject_sys::GObject;

use super::guard::attempt;
use super::shared::report::report;
use super::spin_source::stay_awake;
use crate::sync::Mutex;
use crate::types::{Result, ensure, error};

/// Its address marks our tasks.
static TAG: u8 = 0;

/// The first completion counts, and cancelling is one. A task that nobody completes fails when it is dropped.
pub struct Task<T>(Arc<Running>, PhantomData<fn(T)>);

struct Running {
    function: &'static str,
    unreturned: Arc<Unreturned>,
    /// The cancellable, and our handler on it.
    watch: Option<(glib::Object, c_ulong)>,
}

type Unreturned = Mutex<Option<Reference>>;

struct Reference(NonNull<GTask>);

// SAFETY: a `GTask` may be returned and released on any thread, and so may a `GCancellable` be disconnected.
unsafe impl Send for Reference {}
// SAFETY: as above.
unsafe impl Send for Running {}
// SAFETY: the cancellable is touched only by the drop.
unsafe impl Sync for Running {}

impl Drop for Reference {
    fn drop(&mut self) {
        // SAFETY: the reference is ours.
        unsafe { gobject_sys::g_object_unref(self.0.as_ptr().cast()) }
    }
}

/// What a `GTask` carries to the call that finishes it.
struct Data {
    function: &'static str,
    stage: Mutex<Stage>,
}

enum Stage {
    Running,
    Returned(Option<Box<dyn Any + Send>>),
    Finished,
}

/// # Safety
/// `task` is one of ours, and outlives the result.
unsafe fn data<'a>(task: *mut GTask) -> &'a Data {
    // SAFETY: `start` gave it this data.
    unsafe { &*gio_sys::g_task_get_task_data(task).cast() }
}

unsafe extern "C" fn free<T>(boxed: gpointer) {
    // SAFETY: it is paired with a `Box::into_raw` of this type.
    drop(unsafe { Box::from_raw(boxed.cast::<T>()) });
}

impl Reference {
    /// # Safety
    /// `outcome` has an error that is given up.
    unsafe fn conclude(&self, outcome: std::result::Result<Box<dyn Any + Send>, *mut GError>) {
        let (task, failure) = (self.0.as_ptr(), outcome.as_ref().err().copied());
        // SAFETY: the task is alive, and whoever took it from `Unreturned` is the only one to return it.
        unsafe {
            *data(task).stage.lock() = Stage::Returned(outcome.ok());
            match failure {
                Some(failure) => gio_sys::g_task_return_error(task, failure),
                None => gio_sys::g_task_return_boolean(task, 1),
            }
        }
    }
}

/// The program's callback must not run within the cancellable's signal, so the return is left to the main loop.
unsafe extern "C" fn on_cancelled(_: *mut GCancellable, unreturned: gpointer) {
    unsafe extern "C" fn return_cancelled(task: gpointer) -> gboolean {
        // SAFETY: the source owns the reference that it was given below, and the error is new.
        unsafe {
            let (domain, code) = (gio_sys::g_io_error_quark(), gio_sys::G_IO_ERROR_CANCELLED);
            let failure = glib_sys::g_error_new_literal(domain, code, c"Operation was cancelled".as_ptr());
            (*task.cast::<Reference>()).conclude(Err(failure));
        }
        glib_sys::G_SOURCE_REMOVE
    }
    // SAFETY: the handler's data is what `start` connected it with, and the source takes the box over.
    unsafe {
        let Some(task) = (*unreturned.cast::<Arc<Unreturned>>()).lock().take() else { return };
        let (source, context) = (glib_sys::g_idle_source_new(), gio_sys::g_task_get_context(task.0.as_ptr()));
        let task = Box::into_raw(Box::new(task)).cast();
        glib_sys::g_source_set_priority(source, glib_sys::G_PRIORITY_DEFAULT);
        glib_sys::g_source_set_callback(source, Some(return_cancelled), task, Some(free::<Reference>));
        glib_sys::g_source_attach(source, context);
        glib_sys::g_source_unref(source);
    }
}

impl Running {
    fn complete(&self, outcome: Result<Box<dyn Any + Send>>) {
        let Some(task) = self.unreturned.lock().take() else { return };
        let mut failure = null_mut();
        // SAFETY: `report` makes a new error.
        unsafe {
            task.conclude(outcome.map_err(|cause| {
                report(self.function, &raw mut failure, &cause);
                failure
            }));
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.unreturned.lock().is_some() {
            self.complete(Err(error!(INTERNAL, "the work was abandoned; this is a bug in CudaGst, please report it")));
        }
        if let Some((cancellable, handler)) = &self.watch {
            // SAFETY: the handler is ours, and this is never reached from within it.
            unsafe { gio_sys::g_cancellable_disconnect(glib::object::ObjectType::as_ptr(cancellable).cast(), *handler) }
        }
    }
}

impl<T> Clone for Task<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T: Send + 'static> Task<T> {
    pub(crate) fn complete(&self, outcome: Result<T>) {
        self.0.complete(outcome.map(|value| Box::new(value) as _));
    }

    /// For work that may be done before the main loop could fall asleep and be woken.
    pub(crate) fn expect_soon(&self) {
        if let Some(task) = &*self.0.unreturned.lock() {
            // SAFETY: the task is alive, and holds its context.
            unsafe { stay_awake(gio_sys::g_task_get_context(task.0.as_ptr()), Arc::downgrade(&self.0) as _) }
        }
    }

    /// Whether it has neither completed nor been cancelled.
    pub(crate) fn is_awaited(&self) -> bool {
        self.0.unreturned.lock().is_some()
    }
}

/// # Safety
/// `instance` is NULL or a type instance.
unsafe fn is_a<T>(instance: *mut T, wanted: glib_sys::GType) -> bool {
    // SAFETY: the caller's promise.
    !instance.is_null() && unsafe { gobject_sys::g_type_check_instance_is_a(instance.cast(), wanted) } != 0
}

/// Runs `body`, which hands the task to whatever will complete it. If it fails, the callback gets the error.
///
/// # Safety
/// The pointers are NULL or objects, and `callback` may be called once with `user_data`.
pub(crate) unsafe fn start<T: Send + 'static>(
    function: &'static str,
    source: *mut GObject,
    cancellable: *mut GCancellable,
    callback: GAsyncReadyCallback,
    user_data: gpointer,
    body: impl FnOnce(Task<T>) -> Result<()>,
) {
    // SAFETY: the caller's promise. Each box goes with the function that frees it.
    let (task, may_start) = unsafe {
        let is_cancellable = is_a(cancellable, gio_sys::g_cancellable_get_type());
        let watched = if is_cancellable { cancellable } else { null_mut() };
        let raw = gio_sys::g_task_new(source, watched, callback, user_data);
        let data = Box::new(Data { function, stage: Mutex::new(Stage::Running) });
        gio_sys::g_task_set_task_data(raw, Box::into_raw(data).cast(), Some(free::<Data>));
        gio_sys::g_task_set_source_tag(raw, (&raw const TAG).cast_mut().cast());
        let unreturned = Arc::new(Mutex::new(NonNull::new(raw).map(Reference)));
        let watch = is_cancellable.then(|| {
            let handler = std::mem::transmute::<unsafe extern "C" fn(_, _), unsafe extern "C" fn()>(on_cancelled);
            let shared = Box::into_raw(Box::new(unreturned.clone())).cast();
            let handler = gio_sys::g_cancellable_connect(watched, Some(handler), shared, Some(free::<Arc<Unreturned>>));
            (glib::translate::from_glib_none(watched.cast::<GObject>()), handler)
        });
        (Task(Arc::new(Running { function, unreturned, watch }), PhantomData), watched == cancellable)
    };
    let started = attempt(|| {
        ensure!(may_start, INVALID_VALUE, "cancellable is not a GCancellable");
        if task.is_awaited() { body(task.clone()) } else { Ok(()) }
    });
    if let Err(failure) = started {
        task.complete(Err(failure));
    }
}

/// The value of a task that `function` started. With `None`, its own error has been put in `error`.
///
/// # Safety
/// `result` is NULL or an object, and `error` is NULL or points to a `GError *`.
pub(crate) unsafe fn finish<T: 'static>(
    function: &str,
    result: *mut GAsyncResult,
    error: *mut *mut GError,
) -> Result<Option<T>> {
    let task = result.cast::<GTask>();
    // SAFETY: the caller's promise. It is used as a task, and then as one of ours, only once it is known to be.
    unsafe {
        let is_ours = is_a(task, gio_sys::g_task_get_type())
            && std::ptr::eq(gio_sys::g_task_get_source_tag(task).cast(), &raw const TAG);
        ensure!(is_ours && data(task).function == function, INVALID_VALUE, "the result is not from {function}");
        let Stage::Returned(value) = std::mem::replace(&mut *data(task).stage.lock(), Stage::Finished) else {
            return Err(error!(INVALID_VALUE, "the result has been finished already"));
        };
        let succeeded = gio_sys::g_task_propagate_boolean(task, error) != 0;
        Ok(value.filter(|_| succeeded).and_then(|value| value.downcast().ok()).map(|value| *value))
    }
}
