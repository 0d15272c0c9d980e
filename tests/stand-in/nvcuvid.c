/* A decoder library that decodes nothing. Without one, GStreamer offers none of its CUDA elements. */

#include "stand-in.h"

UNSUPPORTED (cuvidCreateDecoder)
UNSUPPORTED (cuvidCreateVideoParser)
UNSUPPORTED (cuvidCtxLock)
UNSUPPORTED (cuvidCtxLockCreate)
UNSUPPORTED (cuvidCtxLockDestroy)
UNSUPPORTED (cuvidCtxUnlock)
UNSUPPORTED (cuvidDecodePicture)
UNSUPPORTED (cuvidDestroyDecoder)
UNSUPPORTED (cuvidDestroyVideoParser)
UNSUPPORTED (cuvidGetDecoderCaps)
UNSUPPORTED (cuvidMapVideoFrame64)
UNSUPPORTED (cuvidParseVideoData)
UNSUPPORTED (cuvidUnmapVideoFrame64)
