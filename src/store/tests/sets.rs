//! Keys against numbers, and tables against sets.

use super::*;
use crate::store::sorted::{Matcher, sort_distinct, unite};

#[test]
fn wide_keys_count_as_numbers_do() {
    let mut rng = Rng::with_seed(1);
    let keys = random_keys::<u128>(&mut rng, 100);
    let wide = |key: u128| Wide::<2>::from_words(&key.to_words());
    for _ in 0..1000 {
        let [a, b] = [(); 2].map(|()| *rng.choice(&keys).unwrap());
        assert_eq!(wide(a).cmp(&wide(b)), a.cmp(&b));
        assert_eq!(wide(a).plus(&wide(b)), wide(a.wrapping_add(b)));
        assert_eq!(wide(a).minus(&wide(b)), wide(a.wrapping_sub(b)));
        let width = rng.usize(1..64);
        let at = rng.usize(..=128 - width);
        let field = wide(a).field(at, width);
        assert_eq!(u128::from(field), a >> at & ((1 << width) - 1));
        let mut cleared = wide(a);
        cleared.flip_field(at, field);
        assert_eq!(cleared, wide(a ^ u128::from(field) << at));
    }
}

#[test]
fn scans_and_searches_agree_with_a_set() {
    let mut rng = Rng::with_seed(4);
    let mut codec = Codec::new();
    for round in 0..200 {
        let universe = random_keys::<u128>(&mut rng, round % 40);
        let keys = some_of(&mut rng, &universe, 2);
        let set = BTreeSet::from_iter(keys.iter().copied());
        let scratch = on_disk(rng.usize(1..9));
        let table = write_in_segments(&scratch, &keys);

        let from = *rng.choice(&universe).unwrap();
        let to = rng.choice(&universe).copied().filter(|&to| to >= from);
        let within = set
            .range(from..)
            .copied()
            .filter(|&key| to.is_none_or(|to| key < to));
        assert_eq!(
            read(&table, KeyRange { from, to }).unwrap(),
            Vec::from_iter(within)
        );

        let start = rng.usize(..=keys.len());
        let end = rng.usize(start..=keys.len());
        let mut found = Vec::new();
        let collect = |block: &[u128]| -> Result<()> {
            found.extend_from_slice(block);
            Ok(())
        };
        table
            .scan_positions(start as u64..end as u64, &mut codec, collect)
            .unwrap();
        assert_eq!(found, keys[start..end]);

        let wanted = some_of(&mut rng, &universe, round % 7 + 1);
        let common: Vec<_> = wanted
            .iter()
            .copied()
            .filter(|key| set.contains(key))
            .collect();
        let mut found = Vec::<u128>::new();
        let collect = |block: &[u128], near| {
            let near: &[u128] = &wanted[near];
            found.extend(block.iter().filter(|key| near.contains(key)));
        };
        table.scan_near(&wanted, &mut codec, collect).unwrap();
        assert_eq!(found, common);
        assert_eq!(
            table.first_of(&wanted, &mut codec).unwrap(),
            common.first().copied()
        );
    }
}

#[test]
fn uniting_and_sorting_agree_with_a_set() {
    let mut rng = Rng::with_seed(5);
    let mut spare = Vec::new();
    for runs in 0..40 {
        let universe = random_keys::<u64>(&mut rng, 20);
        let (mut keys, mut ends) = (Vec::new(), Vec::new());
        for run in 0..runs {
            keys.extend(some_of(&mut rng, &universe, [3, 1000, 20][run % 3]));
            ends.push(keys.len());
        }
        let expected = Vec::from_iter(BTreeSet::from_iter(keys.iter().copied()));
        let mut sorted = keys.clone();
        sort_distinct(&mut sorted);
        unite(&mut keys, &mut ends, &mut spare);
        assert_eq!((&keys, &sorted), (&expected, &expected));
    }
}

#[test]
fn both_ways_of_matching_agree_with_a_set() {
    let mut rng = Rng::with_seed(6);
    let (mut matcher, mut codec) = (Matcher::default(), Codec::new());
    for round in 0..60 {
        let universe = random_keys::<u64>(&mut rng, round * 10);
        let scratch = on_disk([3, 2000][round / 4 % 2]);
        let held = [2, 300].map(|one_in| some_of(&mut rng, &universe, one_in));
        let mut keys = some_of(&mut rng, &universe, [1, 2, 50][round % 3]);
        matcher.reset(&keys);
        for held in &held {
            let table = write_in_segments(&scratch, held);
            match round % 2 {
                0 => matcher.mark_common(&keys, &table, &mut codec).unwrap(),
                _ => matcher.mark_rare(&keys, &table, &mut codec).unwrap(),
            }
        }
        let set = BTreeSet::from_iter(held.concat());
        assert_eq!(
            matcher.first_marked(&keys),
            keys.iter().copied().find(|key| set.contains(key))
        );
        let marked = round % 4 < 2;
        let expected: Vec<_> = keys
            .iter()
            .copied()
            .filter(|key| set.contains(key) == marked)
            .collect();
        matcher.retain(&mut keys, marked);
        assert_eq!(keys, expected);
    }
}
