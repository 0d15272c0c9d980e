//! The formats that have a tensor's shape, and where a buffer's planes lie.

use std::ops::Range;

use gst_video::{VideoCropMeta, VideoFormat, VideoInfo, VideoMeta};

use crate::ffi::cudagst::{DataType, View};
use crate::ffi::gst_cuda::{CAPS_FEATURE, CudaMemory};
use crate::types::{Error, Result, ensure, error};

/// What one element of a plane is.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) dtype: DataType,
    pub(crate) size: u64,
    /// Its name in CUDA C++, and the stem of its vector types.
    pub(crate) scalar: &'static str,
    pub(crate) vector: &'static str,
}

/// Each kind of sample, with the formats that every GStreamer can allocate CUDA memory of, and then the others.
const FORMATS: [(Sample, &str, &str); 3] = [
    (
        Sample { dtype: DataType::UINT8, size: 1, scalar: "unsigned char", vector: "uchar" },
        "RGBA BGRA ARGB ABGR RGBx BGRx RGB BGR RGBP BGRP GBR GBRA NV12 NV21 I420 YV12 Y42B Y444 YUY2 UYVY",
        "GRAY8 xRGB xBGR NV16 NV61 NV24 A420 AYUV VUYA YVYU",
    ),
    (
        Sample { dtype: DataType::UINT16, size: 2, scalar: "unsigned short", vector: "ushort" },
        "P010_10LE P016_LE I420_10LE I422_10LE I422_12LE Y444_16LE",
        "GRAY16_LE P012_LE I420_12LE Y444_10LE Y444_12LE GBR_10LE GBR_12LE GBR_16LE ARGB64 RGBA64_LE",
    ),
    (Sample { dtype: DataType::UINT32, size: 4, scalar: "unsigned int", vector: "uint" }, "RGB10A2_LE BGR10A2_LE", ""),
];

pub(crate) fn format_names() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().flat_map(|(_, allocatable, others)| allocatable.split(' ').chain(others.split_whitespace()))
}

pub(crate) fn is_always_allocatable(format: VideoFormat) -> bool {
    FORMATS.iter().any(|(_, allocatable, _)| allocatable.split(' ').any(|known| known == format_name(format)))
}

/// The least frame of a format, for what does not depend on the size.
pub(crate) fn specimen(format: VideoFormat) -> Result<VideoInfo> {
    sample_of(format)?;
    VideoInfo::builder(format, 2, 2).build().map_err(|failure| error!(INTERNAL, "{failure}"))
}

pub(crate) fn format_name(format: VideoFormat) -> &'static str {
    if format == VideoFormat::Unknown { "UNKNOWN" } else { format.to_str() }
}

fn sample_of(format: VideoFormat) -> Result<Sample> {
    let name = format_name(format);
    let has = |list: &str| list.split(' ').any(|known| known == name);
    let found = FORMATS.iter().find(|(_, allocatable, others)| has(allocatable) || has(others));
    found.map(|(sample, ..)| *sample).ok_or_else(|| {
        error!(NOT_SUPPORTED, "no tensor has the layout of the format {name}; convert it, for example to NV12 or RGBA")
    })
}

/// A gap that has a picture as well is a frame like any other.
pub(crate) fn is_gap(buffer: &gst::BufferRef) -> bool {
    buffer.flags().contains(gst::BufferFlags::GAP) && buffer.size() == 0
}

pub(crate) fn is_for_cuda_memory(caps: &gst::CapsRef) -> bool {
    caps.features(0).is_some_and(|features| features.contains(CAPS_FEATURE))
}

/// Refuses caps that do not describe one kind of raw frame in CUDA or system memory.
pub(crate) fn read_caps(caps: &gst::CapsRef) -> Result<VideoInfo> {
    let (Some(fields), Some(features), true) = (caps.structure(0), caps.features(0), caps.is_fixed()) else {
        return Err(error!(INVALID_VALUE, "the caps are not fixed: {caps}"));
    };
    ensure!(fields.has_name("video/x-raw"), NOT_SUPPORTED, "the caps are {}, not raw video", fields.name());
    let is_foreign = |name: &&str| name.starts_with("memory:") && ![CAPS_FEATURE, "memory:SystemMemory"].contains(name);
    if let Some(feature) = features.iter().map(|feature| feature.as_str()).find(is_foreign) {
        return Err(refusal(feature));
    }
    let has_size = ["width", "height"].iter().all(|side| fields.get::<i32>(*side).is_ok_and(|length| length > 0));
    let info = has_size.then(|| VideoInfo::from_caps(caps).ok()).flatten();
    let info = info.ok_or_else(|| error!(INVALID_VALUE, "the caps give no usable format, width and height: {caps}"))?;
    sample_of(info.format()).map(|_| info)
}

/// Refuses another API's memory, even under caps that pass it off as the system's.
pub(crate) fn check_kinds(buffer: &gst::BufferRef) -> Result<()> {
    const BY_ALLOCATOR: [(&str, &str); 2] = [("dmabuf", "memory:DMABuf"), ("GL", "memory:GLMemory")];
    let mut kinds = buffer.iter_memories().filter_map(|memory| Some(memory.allocator()?.memory_type()));
    let foreign = kinds.find_map(|kind| BY_ALLOCATOR.iter().find(|(start, _)| kind.starts_with(start)));
    foreign.map_or(Ok(()), |(_, name)| Err(refusal(name)))
}

fn refusal(memory: &str) -> Error {
    error!(
        NOT_SUPPORTED,
        "the frame is in {memory}, which is neither CUDA memory nor the system's; convert it with cudaupload"
    )
}

#[derive(Clone)]
pub(crate) struct Plane {
    pub(crate) sample: Sample,
    pub(crate) rows: u64,
    pub(crate) columns: u64,
    pub(crate) channels: u64,
    /// Of the first row, in the buffer.
    pub(crate) offset: u64,
    pub(crate) pitch: i64,
}

impl Plane {
    pub(crate) fn row_size(&self) -> u64 {
        self.columns * self.channels * self.sample.size
    }

    pub(crate) fn shape(&self) -> Vec<u64> {
        [self.rows, self.columns, self.channels][..if self.channels == 1 { 2 } else { 3 }].into()
    }

    /// The bytes of the buffer from its lowest row to its highest, if it does not start below 0.
    fn extent(&self) -> Option<Range<u64>> {
        let last = self.offset.checked_add_signed(self.pitch.checked_mul(self.rows as i64 - 1)?)?;
        Some(self.offset.min(last)..self.offset.max(last).checked_add(self.row_size())?)
    }

    /// Its extent, and the view of that.
    pub(crate) fn place(&self) -> (Range<u64>, View) {
        let (extent, shape, size) = (self.extent().unwrap_or_default(), self.shape(), self.sample.size as i64);
        let strides = [self.pitch, self.channels as i64 * size, size][..shape.len()].into();
        (extent.clone(), View { dtype: self.sample.dtype, shape, strides, offset: self.offset - extent.start })
    }
}

/// The first component of each plane.
fn leading_components(info: &VideoInfo) -> impl Iterator<Item = u8> {
    (0..info.n_planes()).filter_map(|plane| (0..info.n_components() as u8).find(|it| info.comp_plane(*it) == plane))
}

/// The planes as the caps alone lay them out.
pub(crate) fn planes_of(info: &VideoInfo) -> Result<Vec<Plane>> {
    let (sample, format) = (sample_of(info.format())?, info.format_info());
    // In packed 4:2:2, a last odd pixel's chroma lies in the next one.
    let pixels_together = if info.n_planes() == 1 { 1 << format.w_sub().iter().max().unwrap_or(&0) } else { 1 };
    let plane = |(index, component): (usize, u8)| Plane {
        sample,
        rows: format.scale_height(component, info.field_height()).into(),
        columns: u64::from(info.comp_width(component)).next_multiple_of(pixels_together),
        channels: info.comp_pstride(component) as u64 / sample.size,
        offset: info.offset()[index] as u64,
        pitch: info.stride()[index].into(),
    };
    Ok(leading_components(info).enumerate().map(plane).collect())
}

/// The planes as `buffer` has them. Each lies within it.
pub(crate) fn planes_in(info: &VideoInfo, buffer: &gst::BufferRef) -> Result<Vec<Plane>> {
    check_kinds(buffer)?;
    let (mut planes, crop) =
        (planes_of(info)?, buffer.meta::<VideoCropMeta>().map_or((0, 0, 0, 0), |crop| crop.rect()));
    ensure!(
        [(0, 0), (info.width(), info.height())].contains(&(crop.2, crop.3)),
        NOT_SUPPORTED,
        "the buffer is cropped to {}x{}, and the caps say {}x{}",
        crop.2,
        crop.3,
        info.width(),
        info.height()
    );
    let mut arrange = |format: VideoFormat, width: u32, height: u32, offsets: &[usize], pitches: &[i32]| {
        let covers =
            |length: u32, start: u32, wanted: u32| length.checked_sub(start).is_some_and(|left| left >= wanted);
        ensure!(
            format == info.format()
                && covers(width, crop.0, info.width())
                && covers(height, crop.1, info.field_height()),
            INVALID_VALUE,
            "the caps say {} of {}x{}, from {}, {}, and the buffer has {} of {width}x{height}",
            info.name(),
            info.width(),
            info.height(),
            crop.0,
            crop.1,
            format_name(format)
        );
        for ((plane, offset), pitch) in planes.iter_mut().zip(offsets).zip(pitches) {
            (plane.offset, plane.pitch) = (*offset as u64, (*pitch).into());
        }
        Ok(())
    };
    if let Some(meta) = buffer.meta::<VideoMeta>() {
        arrange(meta.format(), meta.width(), meta.height(), meta.offset(), meta.stride())?;
    } else {
        let own = CudaMemory::first_in(buffer).map(CudaMemory::info);
        let layout = own.as_ref().unwrap_or(info);
        arrange(layout.format(), layout.width(), layout.height(), layout.offset(), layout.stride())?;
    }

    let (format, size) = (info.format_info(), buffer.size() as u64);
    let is_whole = |start: u32, shifts: &[u32]| shifts.iter().all(|shift| start.is_multiple_of(1 << shift));
    ensure!(
        is_whole(crop.0, format.w_sub()) && is_whole(crop.1, format.h_sub()),
        NOT_SUPPORTED,
        "the frame is cropped at {}, {}, which is between its chroma samples",
        crop.0,
        crop.1
    );
    for (index, (plane, component)) in planes.iter_mut().zip(leading_components(info)).enumerate() {
        let across = u64::from(format.scale_width(component, crop.0)) * plane.channels * plane.sample.size;
        let down = i64::from(format.scale_height(component, crop.1)) * plane.pitch;
        plane.offset = plane.offset.saturating_add(across).checked_add_signed(down).unwrap_or(u64::MAX);
        let Plane { rows, offset, pitch, .. } = *plane;
        ensure!(
            plane.extent().is_some_and(|extent| extent.end <= size)
                && (rows == 1 || pitch.unsigned_abs() >= plane.row_size()),
            INVALID_VALUE,
            "plane {index} has {rows} rows of {} bytes, which do not fit at a pitch of {pitch} from {offset} in a buffer of {size}",
            plane.row_size()
        );
    }
    Ok(planes)
}
