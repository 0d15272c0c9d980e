//! A model's results, in the type and the shape that the kernels take.

use crate::ffi::cudagst::{DataType, Stream, Tensor, type_name};
use crate::types::{Result, ensure, error};

/// Gives a tensor the type `dtype` and a shape like `wanted`, in which `None` is any length.
///
/// The first axis counts frames, and may be left out for one frame.
pub(super) fn fitted(
    stream: &Stream,
    name: &str,
    tensor: &Tensor,
    dtype: DataType,
    wanted: &[Option<u64>],
) -> Result<(Tensor, Vec<u64>)> {
    let (buffer, mut view) = tensor.parts().map_err(|failure| failure.with_prefix(name))?;
    let (given, lacks_frames) = (view.shape.clone(), view.shape.len() + 1 == wanted.len());
    if lacks_frames {
        view.shape.insert(0, 1);
        view.strides.insert(0, 0);
    }
    if view.shape.len() != wanted.len()
        || view.shape.iter().zip(wanted).any(|(length, it)| it.is_some_and(|it| it != *length))
    {
        let lengths: Vec<_> = wanted.iter().map(|length| length.map_or("any".into(), |it| it.to_string())).collect();
        return Err(error!(INVALID_VALUE, "the {name} have the shape {given:?}, and need [{}]", lengths.join(", ")));
    }
    let kind = type_name(view.dtype);
    ensure!(!kind.starts_with("complex"), INVALID_VALUE, "the {name} are {kind}, and must be real");
    let whole = if lacks_frames { Tensor::over(&buffer, &view)? } else { tensor.clone() };
    Ok((if view.dtype == dtype { whole } else { whole.astype(stream, dtype)? }, view.shape))
}

/// Boxes of the shape [frames, count, 4], and their count.
pub(super) fn boxes_of(stream: &Stream, boxes: &Tensor, frames: Option<u64>) -> Result<(Tensor, [u64; 2])> {
    fitted(stream, "boxes", boxes, DataType::FLOAT32, &[frames, None, Some(4)])
        .map(|(boxes, shape)| (boxes, [shape[0], shape[1]]))
}

pub(super) fn one_for_each_box(
    stream: &Stream,
    name: &str,
    tensor: &Tensor,
    dtype: DataType,
    shape: [u64; 2],
) -> Result<Tensor> {
    fitted(stream, name, tensor, dtype, &shape.map(Some)).map(|(tensor, _)| tensor)
}

pub(super) fn classes_of(stream: &Stream, classes: Option<&Tensor>, shape: [u64; 2]) -> Result<Option<Tensor>> {
    classes.map(|classes| one_for_each_box(stream, "classes", classes, DataType::INT64, shape)).transpose()
}
