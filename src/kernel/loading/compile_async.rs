//! Compiles and loads on other threads.

use std::ffi::CStr;
use std::path::Path;
use std::time::Duration;

use crate::driver;
use crate::ffi::{Class, Task, interrupt};
use crate::kernel::Module;
use crate::kernel::compiling::program::UNNAMED;
use crate::kernel::compiling::source;
use crate::runtime::{Context, ContextRef};
use crate::sync::Workers;
use crate::types::Result;

/// How long streams that are making progress get to fall idle together.
const GRACE_PERIOD: Duration = Duration::from_millis(250);

/// Each compilation takes a core and some hundred megabytes. One core is left to the main loop, but one job that waits
/// for a lull must not hold up all others.
static WORKERS: Workers =
    Workers::new("cudagst-compile").at_most(|| (glib::num_processors() as usize - 1).max(2)).with_stack(64 << 20);

/// While a load waits for a stream, the driver stalls every other thread's calls. So this waits first, in their place.
pub(super) fn wait_until_idle<T: Send + 'static>(context: &ContextRef, task: &Task<T>) -> Result<()> {
    let tracker = &context.tracker;
    tracker.wait_for_holds(|| task.is_awaited())?;
    for point in tracker.timelines().iter().map(|timeline| timeline.now()).collect::<Vec<_>>() {
        // Nothing can be learnt of a stream that is being captured.
        let is_over = || Ok(point.wait(Duration::ZERO)? || point.timeline.is_capturing(&context.driver.enter()?));
        interrupt::poll(|_| if task.is_awaited() { is_over().map(|it| it.then_some(())) } else { Ok(Some(())) })?;
    }
    interrupt::poll(|waited| Ok((waited > GRACE_PERIOD || !task.is_awaited() || tracker.are_all_idle()).then_some(())))
}

/// `compile` gives `None` if nobody waits for it any more.
pub(super) fn start<T: Send + 'static>(
    task: Task<T>,
    compile: impl FnOnce(&Task<T>) -> Result<Option<T>> + Send + 'static,
) -> Result<()> {
    driver::finish_compiling_at_exit();
    WORKERS.start(move || {
        if let Some(outcome) = task.is_awaited().then(|| compile(&task).transpose()).flatten() {
            task.complete(outcome);
        }
    })
}

impl Module {
    /// Compiles and loads CUDA C++, as `new_from_source()` does, on another thread.
    ///
    /// Loading waits for the work on all of the context's streams, so it is put off until that has been done.
    ///
    /// @context: the context that the new object belongs to
    /// @source: CUDA C++
    /// @options: NVRTC's options, such as `"-DSIZE=4"`
    /// Returns: the loaded module
    /// Calls: nvrtcCompileProgram, cuModuleLoadDataEx
    pub fn compile_async(context: &Context, source: &CStr, options: Option<&[&str]>, task: Task<Module>) -> Result<()> {
        let (context, source) = (context.state()?.clone(), source.to_owned());
        context.driver.check_usable()?;
        let options: Vec<String> = options.unwrap_or_default().iter().map(|option| option.to_string()).collect();
        let compile = move |task: &Task<Module>| {
            let (text, options) =
                (source::decode(source.to_bytes())?, Vec::from_iter(options.iter().map(String::as_str)));
            let build = Self::build(&context, &text, Path::new(UNNAMED), Some(&options))?;
            wait_until_idle(&context, task)?;
            task.is_awaited().then(|| Self::load(&context, &build.image, Some(&build))).transpose()
        };
        start(task, compile)
    }
}
