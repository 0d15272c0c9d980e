// Finds an image's mean, its median and the product of its rows, with no CUDA source. Run it with: gjs -m image.js

import CudaGst from 'gi://CudaGst?version=1.0';

const stream = CudaGst.Stream.new(CudaGst.Context.get_default());
const image = CudaGst.Tensor.new(stream, CudaGst.DataType.UINT8, [480, 640]);
CudaGst.Expression.new('uint8(index(0) ^ index(1))', null).map_into(stream, [], image);

const mean = image.reduce(stream, CudaGst.ReduceOp.MEAN, null);
const median = image.reshape([480 * 640]).sort(stream, 0).select(0, 480 * 640 / 2);
const rows = CudaGst.Expression.new('float32(image) - 128', ['image']).map(stream, [image.slice(0, 0, 2, 1)]);
const products = rows.matmul(stream, rows.transpose(null));
for (const result of [mean, median, products])
    print(result.describe(stream));
