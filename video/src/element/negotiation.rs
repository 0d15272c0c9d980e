//! Agreeing with the element's neighbours on a context, on caps, and on the pools that frames come from.

use gst::prelude::*;

use gst_video::{VideoColorimetry, VideoFormat, VideoFormatInfo, VideoInfo};

use crate::context::CONTEXT_TYPE;
use crate::ffi::gst_cuda::{CudaContext, CudaStream};
use crate::look::Look;
use crate::types::{Result, error};

/// Asks in the order that GStreamer lays down, and makes a context if nobody has one. A `device` of -1 is any.
pub(super) fn find_context(element: &gst::Element, device: i32) -> Result<CudaContext> {
    let suits = |context: &CudaContext| device < 0 || context.device() == device as u32;
    let given = || CudaContext::of_element(element).filter(suits);
    let ask_neighbour = |pad: &gst::Pad| {
        let mut query = gst::query::Context::new(CONTEXT_TYPE);
        CudaContext::unwrap(pad.peer_query(&mut query).then(|| query.context())??).filter(suits)
    };
    let ask_neighbours = || element.src_pads().iter().chain(&element.sink_pads()).find_map(ask_neighbour);
    let ask_bins = || {
        let _ = element.post_message(gst::message::NeedContext::builder(CONTEXT_TYPE).src(element).build());
        given()
    };
    if let Some(found) = given().or_else(ask_neighbours).or_else(ask_bins) {
        return Ok(found);
    }
    let made = CudaContext::new(device.max(0) as u32)?;
    element.set_context(&made.wrap());
    let _ = element.post_message(gst::message::HaveContext::builder(made.wrap()).src(element).build());
    Ok(made)
}

/// Gives `open`, whose size is fixed, the picture's shape and the colours of `caps`.
pub(super) fn keep_look(caps: &gst::CapsRef, known: &VideoInfo, open: &mut gst::StructureRef) {
    const ASPECT: &str = "pixel-aspect-ratio";
    let (Ok(width), Ok(height)) = (open.get::<i32>("width"), open.get::<i32>("height")) else { return };
    let look = Look::of(caps, known);
    let stretch = f64::from(known.width()) / f64::from(width) * f64::from(height) / f64::from(known.height());
    let aspect =
        gst::Fraction::approximate_f64(stretch * f64::from(known.par().numer()) / f64::from(known.par().denom()));
    match aspect.filter(|_| stretch != 1.0).unwrap_or(known.par()) {
        aspect if open.has_field(ASPECT) => _ = open.fixate_field_nearest_fraction(ASPECT, aspect),
        aspect if aspect != gst::Fraction::from(1) => open.set(ASPECT, aspect),
        _ => {}
    }
    let format = open.get::<&str>("format").map_or(VideoFormat::Unknown, VideoFormat::from_string);
    let is_changed = format != known.format() || height as u32 != known.height();
    if is_changed && known.is_yuv() && VideoFormatInfo::from_format(format).is_yuv() && !open.has_field("colorimetry") {
        let old = known.colorimetry();
        open.set(
            "colorimetry",
            VideoColorimetry::new(look.range, look.matrix, old.transfer(), old.primaries()).to_string(),
        );
        if !open.has_field("chroma-site") {
            open.set("chroma-site", look.siting.to_string());
        }
    }
}

pub(super) struct Pool {
    pub(super) pool: gst::BufferPool,
    /// Of a buffer, with its padding.
    pub(super) size: u32,
    pub(super) stream: Option<CudaStream>,
}

impl Pool {
    /// Its memory is on `stream`, unless whoever offered the pool has chosen one.
    pub(super) fn configure(
        context: &CudaContext,
        pool: gst::BufferPool,
        caps: &gst::Caps,
        (least, most): (u32, u32),
        stream: Option<&CudaStream>,
    ) -> Result<Self> {
        let mut config = pool.config();
        config.add_option(gst_video::BUFFER_POOL_OPTION_VIDEO_META);
        config.set_params(Some(caps), crate::layout::read_caps(caps)?.size() as u32, least, most);
        let stream = context.settle_stream(&mut config, stream);
        pool.set_config(config)
            .map_err(|_| error!(OUT_OF_MEMORY, "GStreamer could not set up CUDA memory for {caps}"))?;
        let size = pool.config().params().map_or(0, |(_, size, ..)| size);
        Ok(Self { pool, size, stream })
    }
}
