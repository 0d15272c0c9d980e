// What the GJS tests share.

import CudaGst from 'gi://CudaGst?version=1.0';
import GLib from 'gi://GLib';
import System from 'system';

export function equal(actual, expected) {
    if (String(actual) !== String(expected))
        throw new Error(`got ${actual}, expected ${expected}`);
}

export function fails(code, words, action) {
    try {
        action();
    } catch (error) {
        if (error.matches?.(CudaGst.Error, code) && error.message.includes(words))
            return;
        throw error;
    }
    throw new Error(`no error with "${words}"`);
}

// Prints TAP. A test may be asynchronous, and returns a reason if it was skipped.
export function run(tests) {
    const loop = GLib.MainLoop.new(null, false);
    let failures = 0;
    const runAll = async () => {
        print(`1..${Object.keys(tests).length}`);
        for (const [index, [name, test]] of Object.entries(tests).entries()) {
            try {
                const skipped = await test();
                print(`ok ${index + 1} ${name}${skipped ? ` # SKIP ${skipped}` : ''}`);
            } catch (error) {
                failures++;
                print(`not ok ${index + 1} ${name}: ${error}`);
            }
        }
        loop.quit();
    };
    GLib.idle_add(GLib.PRIORITY_DEFAULT, () => void runAll());
    loop.run();
    if (failures > 0)
        System.exit(1);
}
