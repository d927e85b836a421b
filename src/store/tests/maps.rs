//! However many files there are, few are mapped.

use super::*;

const KEPT: usize = folder::MAX_KEPT_MAPS as usize;

fn maps(scratch: &ScratchStore) -> usize {
    let all = std::fs::read_to_string("/proc/self/maps").unwrap();
    all.matches(scratch.path().to_str().unwrap()).count()
}

fn checkpoint(scratch: &ScratchStore, table: &mut Table<u64>) -> (SavedFiles, SavedTable) {
    let mut saver = Saver::new(&scratch.store);
    saver.write_out([&mut *table]).unwrap();
    let (saved, mut listed) = (saver.add(table), SavedFiles::default());
    let list = |files| {
        listed = files;
        Ok(())
    };
    saver.commit(list).unwrap();
    (listed, saved)
}

#[test]
fn checkpoints_inside_a_merge_and_resumes_add_no_maps_past_the_limit() {
    let plan = MemoryPlan {
        decoded_bytes: 0,
        ..crate::testing::roomy_plan(1)
    };
    let mut scratch = ScratchStore::new(plan, u64::MAX);
    let (mut layer, mut keys) = (Table::empty(), Vec::new());
    for files in [KEPT + 20, KEPT + 40] {
        while keys.len() < files {
            let key = 7 * keys.len() as u64;
            keys.push(key);
            layer.extend(write(&scratch, &[key]).unwrap());
            checkpoint(&scratch, &mut layer);
        }
        assert_eq!((scratch.files().len(), maps(&scratch)), (files, KEPT));

        let (listed, saved) = checkpoint(&scratch, &mut layer);
        drop(layer);
        scratch.reopen();
        let loader = Loader::new(&scratch.store, &listed).unwrap();
        layer = loader.load(&saved).unwrap();
        assert_eq!(read(&layer, KeyRange::ALL).unwrap(), keys);
        assert_eq!(maps(&scratch), KEPT);
    }
}

#[test]
fn many_layers_leave_maps_for_runs_and_runs_without_one_stay_out_of_scratch() {
    let scratch = on_disk(5);
    let local = tempfile::tempdir_in(scratch.path()).unwrap();
    scratch.store.folder.use_scratch(local.path().to_str());
    let keys = Vec::from_iter(0..2 * KEPT as u64 + 20);
    let tables = [TableKind::Layer, TableKind::Run].map(|kind| {
        let mut table = Table::empty();
        for pair in keys.chunks(2) {
            table
                .extend(TableWriter::write(&scratch.store, kind, pair, &mut Codec::new()).unwrap());
        }
        table
    });
    for table in &tables {
        assert_eq!(read(table, KeyRange::ALL).unwrap(), keys);
    }
    assert_eq!(maps(&scratch), 2 * KEPT);
    assert_eq!(local.path().read_dir().unwrap().count(), 0);
}

#[test]
fn files_that_are_removed_leave_their_maps_to_later_ones() {
    let scratch = on_disk(5);
    (0..KEPT).for_each(|_| drop(write(&scratch, &[1_u64, 2]).unwrap()));
    let _later = write(&scratch, &[1_u64, 2]).unwrap();
    assert_eq!(maps(&scratch), 1);
}

#[test]
fn a_file_that_is_shortened_while_it_has_no_map_is_damaged() {
    let scratch = on_disk(5);
    let tables = Vec::from_iter((0..=KEPT).map(|_| write(&scratch, &[1_u64, 2]).unwrap()));
    std::fs::write(scratch.files().iter().max().unwrap(), "").unwrap();
    let error = read(&tables[KEPT], KeyRange::ALL).unwrap_err();
    assert!(matches!(error, StoreError::Damaged { .. }), "{error}");
}
