"""Frames of known pixels, for the tests of the preprocessor and of drawing."""

import numpy as np

from support.gstreamer import Frame, Gst, GstVideo, sample_of, system_buffer

Orientation = GstVideo.VideoOrientationMethod
# Each with what makes the stored picture upright.
TURNS = {
    Orientation.IDENTITY: lambda image: image,
    Orientation(1): lambda image: np.rot90(image, -1),
    Orientation(2): lambda image: np.rot90(image, 2),
    Orientation(3): np.rot90,
    Orientation.HORIZ: np.fliplr,
    Orientation.VERT: np.flipud,
    Orientation.UL_LR: lambda image: image.swapaxes(0, 1),
    Orientation.UR_LL: lambda image: np.rot90(image, 2).swapaxes(0, 1),
}


def caps_of(format, width, height, fields=""):
    return Gst.Caps.from_string(f"video/x-raw,format={format},width={width},height={height},framerate=30/1{fields}")


def frame_of(stream, format, planes, fields="", writable=False):
    caps = caps_of(format, *planes[0].shape[1::-1], fields)
    return Frame.new_from_sample(stream, sample_of(system_buffer(caps, planes), caps), writable)


def smooth(width, height):
    y, x = np.indices((height, width))
    return np.stack([128 + 100 * np.sin(each) for each in (x / 25, y / 20 + 1, (x + y) / 30 + 2)], -1).astype("u1")


def converted(stream, image, format, writable=False):
    """The RGB image as GStreamer's own converter gives it in another format."""
    height, width, _ = image.shape
    source = caps_of("RGB", width, height)
    fields = (
        ",colorimetry=bt709,chroma-site=jpeg"
        if GstVideo.VideoInfo.new_from_caps(caps_of(format, 2, 2)).finfo.flags & 1
        else ""
    )
    sample = GstVideo.video_convert_sample(
        sample_of(system_buffer(source, [image]), source), caps_of(format, width, height, fields), 10**10
    )
    return Frame.new_from_sample(stream, sample_of(sample.get_buffer().copy_deep(), sample.get_caps()), writable)


def difference(found, expected, margin=0):
    assert found.shape == expected.shape
    inside = np.s_[margin : -margin or None, margin : -margin or None]
    return np.abs(found.astype("f8") - expected)[inside].max()
