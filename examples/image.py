"""Finds an image's mean, its median and the product of its rows, with no CUDA source."""

from cudagst import CudaGst

stream = CudaGst.Stream.new(CudaGst.Context.get_default())
image = CudaGst.Tensor.new(stream, CudaGst.DataType.UINT8, [480, 640])
CudaGst.Expression.new("uint8(index(0) ^ index(1))", None).map_into(stream, [], image)

mean = image.reduce(stream, CudaGst.ReduceOp.MEAN, None)
median = image.reshape([480 * 640]).sort(stream, 0)[480 * 640 // 2]
rows = CudaGst.Expression.new("float32(image) - 128", ["image"]).map(stream, [image[:2]])
products = rows.matmul(stream, rows.transpose(None))
print(mean, median, products, sep="\n")
