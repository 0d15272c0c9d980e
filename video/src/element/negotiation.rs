//! Agreeing with the element's neighbours on a context, and on the pools that frames come from.

use gst::prelude::*;

use crate::context::CONTEXT_TYPE;
use crate::ffi::gst_cuda::{CudaContext, CudaStream};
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
