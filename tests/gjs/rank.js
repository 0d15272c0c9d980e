// rank.js RANK ID_FILE: one of two ranks, which prints what each collective gave it.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import System from 'system';

import CudaGst, {tensorFromArray, tensorToArray} from '../../bindings/gjs/cudagst.js';

const {Communicator, ReduceOp} = CudaGst;
const rank = Number(System.programArgs[0]), path = System.programArgs[1];
if (rank === 0)
    GLib.file_set_contents(path, Communicator.create_id().toArray());
while (!GLib.file_test(path, GLib.FileTest.EXISTS))
    GLib.usleep(10000);

const context = CudaGst.Context.get_default();
const ranks = Communicator.new(context, Gio.File.new_for_path(path).load_bytes(null)[0], rank, 2);
const stream = CudaGst.Stream.new(context);
const own = tensorFromArray(stream, Int32Array.of(10 * rank + 1, 10 * rank + 2));
const [one, two, four] = [1, 2, 4].map(length => CudaGst.Tensor.new(stream, own.dtype, [length]));
const show = tensor => print(tensorToArray(stream, tensor).join(' '));

ranks.all_reduce(stream, own, two, ReduceOp.SUM);
show(two);
ranks.broadcast(stream, rank === 1 ? own : null, two, 1);
show(two);
ranks.reduce(stream, own, rank === 0 ? two : null, ReduceOp.PROD, 0);
show(two);
ranks.all_gather(stream, own, four.reshape([2, 2]));
show(four.reshape([2, 2]).transpose(null).transpose([1, 0]));
ranks.reduce_scatter(stream, own, one, ReduceOp.MAX);
show(one);
ranks.begin_group();
ranks.send(stream, own, 1 - rank);
ranks.receive(stream, two, 1 - rank);
ranks.end_group();
show(two);
