//! A launch with no list among its parameters. GJS takes longer over one list of `GValue`s than the driver does over a launch.

use glib::Value;
use glib::prelude::ToValue;
use smallvec::SmallVec;

use crate::kernel::{Kernel, LaunchConfig};
use crate::runtime::{Resource, Stream};
use crate::types::{Result, ensure};

const MOST_OF_A_KIND: u32 = 6;

/// As GJS would have made it.
fn value_of(number: f64) -> Value {
    let whole = number as i32;
    if f64::from(whole).to_bits() == number.to_bits() { whole.to_value() } else { number.to_value() }
}

impl Kernel {
    /// Like `launch()`, for up to six objects and six numbers. It is for bindings, and `cudagst.js` calls it by itself.
    ///
    /// @stream: the stream that the work is queued on
    /// @config: the grid, the block and the rest of the launch's shape
    /// @kinds: in binary, a 1, and then for each argument in turn 1 if it is the next object, or 0 if the next number
    /// @a: the first object
    /// @b: the second object
    /// @c: the third object
    /// @d: the fourth object
    /// @e: the fifth object
    /// @f: the sixth object
    /// @u: the first number
    /// @v: the second number
    /// @w: the third number
    /// @x: the fourth number
    /// @y: the fifth number
    /// @z: the sixth number
    /// Calls: cuLaunchKernelEx
    #[expect(clippy::too_many_arguments, reason = "that is its purpose")]
    pub fn launch_flat(
        &self,
        stream: &Stream,
        config: &LaunchConfig,
        kinds: u32,
        a: Option<&Resource>,
        b: Option<&Resource>,
        c: Option<&Resource>,
        d: Option<&Resource>,
        e: Option<&Resource>,
        f: Option<&Resource>,
        u: f64,
        v: f64,
        w: f64,
        x: f64,
        y: f64,
        z: f64,
    ) -> Result<()> {
        let (count, objects) = (kinds.checked_ilog2().unwrap_or(u32::MAX), kinds.count_ones().saturating_sub(1));
        ensure!(
            objects.max(count - objects) <= MOST_OF_A_KIND,
            INVALID_VALUE,
            "kinds is {kinds:#b}, which is not a 1 and then up to {MOST_OF_A_KIND} of each digit"
        );
        let (mut objects, mut numbers) = ([a, b, c, d, e, f].into_iter(), [u, v, w, x, y, z].into_iter());
        let value = |place: u32| match kinds >> place & 1 {
            1 => objects.next().flatten().to_value(),
            _ => value_of(numbers.next().unwrap_or_default()),
        };
        self.launch(stream, config, &(0..count).rev().map(value).collect::<SmallVec<[Value; 12]>>())
    }
}
