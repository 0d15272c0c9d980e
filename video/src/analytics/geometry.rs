//! Where a frame lies in a model's input.

use super::settings::Fit;

/// The left, top, right and bottom edges, on whole pixels. `shown` is the upright picture's width and height.
pub(super) fn place(fit: Fit, shown: [f64; 2], input: [u32; 2]) -> [f64; 4] {
    let input = input.map(f64::from);
    let [across, down] = [0, 1].map(|axis| input[axis] / shown[axis]);
    let scale = match fit {
        Fit::Letterbox => across.min(down),
        Fit::Crop => across.max(down),
        Fit::Stretch => return [0.0, 0.0, input[0], input[1]],
    };
    let [width, height] = shown.map(|length| (length * scale).round_ties_even().max(1.0));
    let [left, top] = [input[0] - width, input[1] - height].map(|spare| (spare / 2.0).trunc() + 0.0);
    [left, top, left + width, top + height]
}
