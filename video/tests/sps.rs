//! The reader of sequence parameter sets, on sets that no clip has.

#[path = "../src/batcher/bits.rs"]
mod bits;
#[path = "../src/batcher/sps.rs"]
mod sps;

/// As x264 and x265 wrote them, each with whether it crops the corner and has the full range.
const SETS: [(&str, [bool; 2]); 6] = [
    // Cropped only at the right and the bottom.
    ("6764000dacd94150878888c044000003000400000300c83c50a658", [false, false]),
    // With overscan and an aspect ratio of its own.
    ("6764000dacd94141fbff00070005b640000003004000000c83c50a6580", [false, true]),
    // Interlaced 4:4:4, cropped at the top.
    ("67f40015919b282821f289c05b20000003002000000643e28532c0", [true, true]),
    // Cropped only at the right and the bottom.
    ("42010101600000030090000003000003003ca00a480f9c9265959a4932bc05a02000000300200000030321", [false, false]),
    // With a sub-layer, default scaling lists and an aspect ratio of its own.
    (
        "42010201600000030090000003000003003c0000a00a080f1659598acd249cafff000700056c08000003000800000300c840",
        [false, true],
    ),
    // 4:4:4, cropped at the left.
    ("4201010408000003009e0800000300003c90014101e313f2cacd24995e02d8100000030010000003019080", [true, true]),
];

fn bytes(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

fn read(unit: &[u8]) -> Option<[bool; 2]> {
    sps::read_h264(unit).or_else(|| sps::read_h265(unit)).map(|set| [set.crops_corner, set.is_full_range])
}

#[test]
fn a_set_is_read_even_if_its_end_is_missing() {
    for (hex, expected) in SETS {
        let unit = bytes(hex);
        assert_eq!([read(&unit), read(&unit[..unit.len() - 4])], [Some(expected); 2], "{hex}");
    }
}

#[test]
fn the_width_is_what_the_crop_leaves() {
    let width = |hex| sps::read_h264(&bytes(hex)).or_else(|| sps::read_h265(&bytes(hex))).map(|set| set.width);
    assert_eq!(SETS.map(|(hex, _)| width(hex)), [322, 320, 320, 322, 320, 312].map(Some));
}

#[test]
fn a_set_that_is_cut_anywhere_claims_nothing_false() {
    for (hex, [crops, is_full]) in SETS {
        let unit = bytes(hex);
        for found in (0..unit.len()).filter_map(|length| read(&unit[..length])) {
            assert!(found == [crops, is_full] || found == [crops, false], "{hex}");
        }
    }
}

#[test]
fn no_damaged_byte_causes_a_panic() {
    for (hex, _) in SETS {
        let unit = bytes(hex);
        for (at, byte) in (0..unit.len()).flat_map(|at| (0..=u8::MAX).map(move |byte| (at, byte))) {
            let mut damaged = unit.clone();
            damaged[at] = byte;
            assert!(std::panic::catch_unwind(|| read(&damaged)).is_ok(), "{damaged:02x?}");
        }
    }
}

#[test]
fn a_set_of_h264_says_how_its_slices_start() {
    let syntax = |hex| sps::read_h264(&bytes(hex)).unwrap().slices.unwrap();
    let found = [SETS[0].0, SETS[2].0].map(syntax);
    let found = found.map(|it| (it.has_separate_planes, it.has_fields, it.number_width, it.order_width));
    assert_eq!(found, [(false, false, 4, Some(6)), (false, true, 4, Some(6))]);
}
