//! Writing tables and reading them back, within limits and after damage.

use super::*;
use crate::testing::{flip_bit, roomy_plan};

macro_rules! at_every_width {
    ($check:ident) => {
        $check::<u64>();
        $check::<u128>();
        $check::<Wide<4>>();
        $check::<Wide<32>>();
        $check::<Wide<{ MAX_KEY_BITS / 64 }>>();
    };
}

#[test]
fn tables_read_back_from_memory_and_files_in_whatever_order_they_were_added() {
    fn check<K: Key>() {
        let mut rng = Rng::with_seed(2);
        let keys = random_keys::<K>(&mut rng, 60);
        let roomy = roomy_plan(1);
        for (plan, files) in [
            (roomy, 0),
            (
                MemoryPlan {
                    decoded_bytes: 0,
                    ..roomy
                },
                0,
            ),
            (
                MemoryPlan {
                    decoded_bytes: 0,
                    resident_bytes: 200,
                    ..roomy
                },
                1,
            ),
            (cramped_plan(1, 4096), 1),
        ] {
            for kind in [TableKind::Layer, TableKind::Run] {
                let scratch = ScratchStore::new(plan, u64::MAX);
                let writer = TableWriter::new(&scratch.store, kind);
                let mut parts: Vec<_> = keys.chunks(keys.len() / 3 - 1).chain([&[][..]]).collect();
                rng.shuffle(&mut parts);
                for part in parts {
                    writer.add(part, &mut Codec::new()).unwrap();
                }
                let table = writer.finish_below(None).unwrap();
                assert!(
                    read(&table, KeyRange::ALL).unwrap() == keys,
                    "{} words, {plan:?}",
                    K::WORDS
                );
                assert_eq!(
                    (table.len(), scratch.files().len()),
                    (keys.len() as u64, files)
                );
            }
        }
    }
    at_every_width!(check);
}

#[test]
fn a_difference_of_every_length_reads_back() {
    fn check<K: Key>() {
        let mut codec = Codec::new();
        for byte in (0..size_of::<K>()).filter(|&byte| byte < 300 || byte + 1 == size_of::<K>()) {
            let mut keys = [K::ZERO; 2];
            keys[1].flip_field(8 * byte, 0x81);
            let (span, bytes) = codec.encode(&keys).unwrap();
            let bytes = bytes.to_vec();
            assert!(
                codec.decode(&K::ZERO, &span, &bytes).unwrap() == keys,
                "byte {byte}"
            );
        }
    }
    at_every_width!(check);
}

#[test]
fn a_table_longer_than_a_mapped_window_reads_back() {
    let mut rng = Rng::with_seed(3);
    let keys: Vec<u128> = (0..250_000)
        .map(|number| number << 100 | rng.u128(..1 << 100))
        .collect();
    let scratch = on_disk(8192);
    let table = write(&scratch, &keys).unwrap();
    assert!(table.bytes() > mapping::WINDOW as u64);
    for _ in 0..2 {
        assert!(read(&table, KeyRange::ALL).unwrap() == keys);
    }
}

#[test]
fn any_flipped_bit_in_a_block_is_an_error_that_names_the_file() {
    let keys: Vec<u64> = (0..300).map(|number| number * number).collect();
    for (block_keys, compressed) in [(20, false), (150, true)] {
        let scratch = on_disk(block_keys);
        let table = write(&scratch, &keys).unwrap();
        assert_eq!(table.segments[0].blocks[1].span.compressed, compressed);
        let file = &scratch.files()[0];
        for bit in (0..8 * table.bytes() as usize).step_by(5) {
            flip_bit(file, bit);
            let error = read(&table, KeyRange::ALL).unwrap_err();
            assert!(matches!(error, StoreError::Damaged { .. }), "{error}");
            assert!(
                error.to_string().contains(file.to_str().unwrap()),
                "{error}"
            );
            flip_bit(file, bit);
        }
        assert_eq!(read(&table, KeyRange::ALL).unwrap(), keys);
    }
}

#[test]
fn a_dropped_table_gives_back_its_budgets_and_its_file() {
    let keys = random_keys::<u64>(&mut Rng::with_seed(7), 500);
    for (resident_bytes, files) in [(1 << 20, 0), (1000, 1)] {
        let scratch = ScratchStore::new(
            MemoryPlan {
                resident_bytes,
                max_block_keys: 50,
                ..roomy_plan(1)
            },
            u64::MAX,
        );
        let Store {
            resident,
            decoded,
            indexes,
            folder,
            ..
        } = &*scratch.store;
        let used = || [&folder.disk, decoded, indexes, resident].map(|budget| budget.used() > 0);
        let table = write(&scratch, &keys).unwrap();
        assert_eq!(
            (used(), scratch.files().len()),
            ([true, true, true, files == 0], files)
        );
        let file_bytes = scratch
            .files()
            .iter()
            .map(|file| file.metadata().unwrap().len())
            .sum();
        assert!(scratch.disk_used() >= table.bytes().max(file_bytes));
        drop(table);
        assert_eq!((used(), scratch.files().len()), ([false; 4], 0));
    }
}

#[test]
fn a_table_over_a_limit_is_refused_and_leaves_nothing() {
    let keys = random_keys::<u128>(&mut Rng::with_seed(8), 10_000);
    for plan in [
        cramped_plan(1, 4096),
        MemoryPlan {
            max_block_keys: 5,
            ..roomy_plan(1)
        },
    ] {
        let scratch = ScratchStore::new(plan, 10_000);
        assert!(matches!(write(&scratch, &keys), Err(StoreError::DiskLimit)));
        assert_eq!((scratch.disk_used(), scratch.files().len()), (0, 0));
    }
    let scratch = ScratchStore::new(
        MemoryPlan {
            index_bytes: 1000,
            ..cramped_plan(1, 4096)
        },
        u64::MAX,
    );
    assert!(matches!(
        write(&scratch, &keys),
        Err(StoreError::MemoryLimit)
    ));
    assert_eq!(
        (scratch.store.indexes.used(), scratch.files().len()),
        (0, 0)
    );
}
