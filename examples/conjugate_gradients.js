// Solves Poisson's equation by conjugate gradients, with no CUDA source and one launch from the host.
// Run it with: gjs -m conjugate_gradients.js

import CudaGst from 'gi://CudaGst?version=1.0';

const {Expression, Tensor} = CudaGst, {FLOAT64, INT32} = CudaGst.DataType, {SUM} = CudaGst.ReduceOp;
const N = 256;

const stencil = Expression.new('4 * p - up - down - left - right', ['p', 'up', 'down', 'left', 'right']);
const dot = Expression.new('a * b', ['a', 'b']);
const add = Expression.new('a + sign * top / bottom * b', ['a', 'sign', 'top', 'bottom', 'b']);
const count = Expression.new('steps + 1', ['steps']);
const test = Expression.new('(now > 1e-16 * first) & (steps < 10000)', ['now', 'first', 'steps']);

const stream = CudaGst.Stream.new(CudaGst.Context.get_default());
stream.begin_capture();
// The direction has a border of zeros, so that each neighbour is a slice.
const padded = Tensor.new_full(stream, FLOAT64, [N + 2, N + 2], 0);
const [p, ...neighbours] = [[1, 1], [0, 1], [2, 1], [1, 0], [1, 2]].map(
    ([top, left]) => padded.slice(0, top, top + N, 1).slice(1, left, left + N, 1));
const x = Tensor.new_full(stream, FLOAT64, [N, N], 0), r = Tensor.new_full(stream, FLOAT64, [N, N], 1);
p.copy_from(stream, r);
const first = dot.reduce(stream, SUM, null, [r, r]), squares = dot.reduce(stream, SUM, null, [r, r]);
const steps = Tensor.new_full(stream, INT32, [], 0);
const goesOn = test.map(stream, [squares, first, steps]);

// What one pass hands to the next is written into a tensor from before the loop.
stream.begin_while(goesOn);
const q = stencil.map(stream, [p, ...neighbours]);
const curvature = dot.reduce(stream, SUM, null, [p, q]);
add.map_into(stream, [x, 1, squares, curvature, p], x);
add.map_into(stream, [r, -1, squares, curvature, q], r);
const now = dot.reduce(stream, SUM, null, [r, r]);
add.map_into(stream, [r, 1, now, squares, p], p);
now.astype_into(stream, squares);
count.map_into(stream, [steps], steps);
test.map_into(stream, [squares, first, steps], goesOn);
stream.end_while();

stream.end_capture().launch(stream);
const [taken] = new Int32Array(steps.read(stream).toArray().buffer);
const [middle] = new Float64Array(x.select(0, N / 2).select(0, N / 2).read(stream).toArray().buffer);
print(`${taken} steps; the middle is ${middle.toFixed(2)}`);
