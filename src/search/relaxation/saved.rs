//! The [portfolio](super::portfolio) in a checkpoint.
//!
//! Dual values are not unique, so each partition is stored with its costs. One that is still in its
//! first search is left out.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cores::{Core, Cores, DEAD};
use super::ladder::{Ladder, Standing};
use super::layered::{LargeSearch, SavedLarge};
use super::partition::{Ground, Partition, Stage};
use super::parts::Parts;
use super::portfolio::Partitions;
use crate::board::Side;
use crate::heuristics::{Costs, WideBoard};
use crate::search::layers::SavedSearch;
use crate::store::{
    Codec, KeyRange, Loader, Result, Saver, Sections, StoreError, Table, TableKind, TableWriter,
};

const HISTORY: &str = "relaxation";
const BEST_RECIPE: &str = "relaxation-recipe";
/// For the leader and the challenger: the partition, its recipe, its cores and its large search.
const SECTIONS: [[&str; 4]; 2] = [
    ["leader", "leader-recipe", "leader-cores", "leader-layers"],
    [
        "challenger",
        "challenger-recipe",
        "challenger-cores",
        "challenger-layers",
    ],
];
/// The cores take at most about a twentieth of the free disk.
const FREE_BYTES_PER_CORE: u64 = 400;
const NUMBERS_PER_KEY: usize = 6;

#[derive(Serialize, Deserialize)]
struct SavedPartition {
    settled: Parts,
    side: Side,
    costs: Costs,
    whole_costs: Costs,
    standing: Standing,
    work: u64,
    last_gain: (u64, u64),
}

pub fn save(partitions: &mut Partitions, saver: &mut Saver, sections: &mut Sections) -> Result<()> {
    sections.put(HISTORY, &partitions.history);
    sections.put(BEST_RECIPE, &partitions.history.best.recipe);
    for (partition, [name, recipe_name, cores_name, layers_name]) in
        partitions.running.iter_mut().zip(SECTIONS)
    {
        let Some(ladder) = partition.ladder() else {
            continue;
        };
        let space = ladder.space();
        let saved = SavedPartition {
            settled: partition.settled.clone(),
            side: space.wide.side,
            costs: Costs::clone(&space.costs),
            whole_costs: Costs::clone(&space.whole_costs),
            standing: ladder.standing(),
            work: partition.work(),
            last_gain: partition.last_gain,
        };
        sections.put(name, &saved);
        sections.put(recipe_name, &partition.settled.recipe);
        if partition
            .stored_cores
            .as_ref()
            .is_none_or(|(work, _)| *work != saved.work)
            && let Some(table) = unless_limited(write_cores(ladder, saver))?
            // A disk that is nearly full leaves room for only a few.
            && partition.stored_cores.as_ref().is_none_or(|(_, old)| old.len() <= 2 * table.len())
        {
            partition.stored_cores = Some((saved.work, table));
        }
        if let Some((_, table)) = &partition.stored_cores {
            let table = saver.add(table);
            sections.put_with_tables(cores_name, &table, [&table]);
        }
        if let Some(large) = &mut partition.large
            && let Some(saved) = large.save(saver)?
        {
            saved.put(sections, layers_name);
        }
    }
    Ok(())
}

pub fn load(partitions: &mut Partitions, loader: &Loader, sections: &Sections) -> Result<()> {
    partitions.history = sections.get(HISTORY)?.unwrap_or_default();
    partitions.history.best.recipe = sections.get(BEST_RECIPE)?.flatten();
    for [name, recipe_name, cores_name, layers_name] in SECTIONS {
        let Some(saved) = sections.get::<SavedPartition>(name)? else {
            continue;
        };
        let Ground { settings, .. } = partitions.ground;
        let space = partitions.ground.space(
            saved.side,
            Arc::new(saved.costs),
            &Arc::new(saved.whole_costs),
        );
        let mut cores = Cores::new(&space.wide);
        let stored = sections
            .get(cores_name)?
            .map(|table| unless_limited(loader.load(&table)));
        let stored = stored.transpose()?.flatten();
        if let Some(table) = &stored {
            read_cores(table, &space.wide, settings.max_cores() / 2, &mut cores)?;
        }
        let ladder = Ladder::resumed(space, settings, saved.standing, cores);
        let large = SavedLarge::get(sections, layers_name)?;
        partitions.running.push(Partition {
            settled: Parts {
                recipe: sections.get(recipe_name)?.flatten(),
                ..saved.settled
            },
            kept_first: None,
            large: large
                .map(|large| LargeSearch::load(&ladder, &large, loader))
                .transpose()?,
            stage: Stage::Last(Box::new(ladder)),
            stored_cores: stored.map(|table| (saved.work, table)),
            earlier_work: saved.work,
            last_gain: saved.last_gain,
        });
    }
    Ok(())
}

/// Cores can be learned again, so a limit only leaves them out.
fn unless_limited<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(StoreError::DiskLimit | StoreError::MemoryLimit) => Ok(None),
        result => result.map(Some),
    }
}

/// The best come first. Each is a row of 16-bit numbers: its count of boxes, the player, the cost,
/// the effort, and the boxes. A key is `| its position (32 bits) | six of those numbers |`.
fn write_cores(ladder: &Ladder, saver: &Saver) -> Result<Table<u128>> {
    let room = saver.store.folder.free_bytes() / FREE_BYTES_PER_CORE;
    let mut numbers = Vec::new();
    for (core, player, effort) in ladder.cores_worth_keeping().take(room as usize) {
        let cost = if core.cost == DEAD {
            u16::MAX
        } else {
            core.cost.min(u32::from(u16::MAX) - 1) as u16
        };
        numbers.extend([
            core.boxes.len() as u16,
            player,
            cost,
            effort.try_into().unwrap_or(u16::MAX),
        ]);
        numbers.extend(ladder.space().wide.cells_of(core.boxes));
    }
    numbers.resize(numbers.len().next_multiple_of(NUMBERS_PER_KEY), 0);
    let key = |(position, numbers): (u128, &[u16])| {
        numbers
            .iter()
            .fold(position, |key, &number| key << 16 | u128::from(number))
    };
    let keys: Vec<u128> = (0..)
        .zip(numbers.chunks(NUMBERS_PER_KEY))
        .map(key)
        .collect();
    let mut table = TableWriter::write(saver.store, TableKind::Run, &keys, &mut Codec::new())?;
    saver.write_out([&mut table])?;
    Ok(table)
}

fn read_cores(
    table: &Table<u128>,
    wide: &WideBoard,
    max_cores: usize,
    cores: &mut Cores,
) -> Result<()> {
    let mut numbers = Vec::new();
    table.scan(&KeyRange::ALL, &mut Codec::new(), |keys| {
        for key in keys {
            numbers.extend(
                (0..NUMBERS_PER_KEY)
                    .rev()
                    .map(|place| (key >> (16 * place)) as u16),
            );
        }
    })?;
    let mut rest = &numbers[..];
    while let [count @ 1..=u16::MAX, player, cost, effort, more @ ..] = rest
        && let Some((boxes, more)) = more.split_at_checked(usize::from(*count))
        && cores.len() < max_cores
    {
        let cost = if *cost == u16::MAX {
            DEAD
        } else {
            u32::from(*cost)
        };
        cores.add(
            Core {
                boxes: wide.set(boxes),
                cost,
            },
            *player,
            u32::from(*effort),
        );
        rest = more;
    }
    Ok(())
}
