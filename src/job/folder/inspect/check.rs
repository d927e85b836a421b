//! Reads every file of a job, and goes on past damage so as to name all of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{expect_job, further_looks, patiently, views};
use crate::job::folder::manifest::Manifest;
use crate::job::folder::open::read_levels;
use crate::job::folder::{Checkpoint, claim, journal, layout};
use crate::job::source::SMALL_BYTES;
use crate::job::{Result, Selection};
use crate::store::{self, StoreError};

/// What is wrong with each damaged file.
type Damage = BTreeMap<PathBuf, String>;

/// Returns an error for each damaged file. With `only`, other levels' folders are left out.
pub fn check(job: &Path, only: Option<&Selection>) -> Result<Vec<StoreError>> {
    patiently(job, || expect_job(job))?;
    let mut damage = Look::at(job, only, None)?;
    let mut looks = further_looks(job);
    while !damage.is_empty() && looks.next().is_some() {
        expect_job(job)?;
        let again = Look::at(job, only, Some(&damage))?;
        damage.retain(|path, _| again.contains_key(path));
    }
    let error = |(path, why)| StoreError::Damaged { path, why };
    Ok(damage.into_iter().map(error).collect())
}

/// One reading of the folder, from its manifest down.
struct Look<'a> {
    job: &'a Path,
    /// After the first look, the only large files that are worth reading.
    suspects: Option<&'a Damage>,
    found: Damage,
}

impl<'a> Look<'a> {
    fn at(job: &'a Path, only: Option<&Selection>, suspects: Option<&'a Damage>) -> Result<Damage> {
        let found = Damage::new();
        let mut look = Self {
            job,
            suspects,
            found,
        };
        if let Some(manifest) = look.manifest()? {
            look.levels(&manifest)?;
            look.records(&manifest)?;
            for &number in &manifest.open {
                if only.is_none_or(|only| only.contains(number)) {
                    look.open_level(number)?;
                }
            }
        }
        Ok(look.found)
    }

    fn is_wanted(&self, path: &Path) -> bool {
        self.suspects
            .is_none_or(|suspects| suspects.contains_key(path))
    }

    /// Notes damage, and passes any other error on.
    fn note<T>(&mut self, read: store::Result<T>) -> store::Result<Option<T>> {
        match read {
            Err(StoreError::Damaged { path, why }) => {
                self.found.entry(path).or_insert(why);
                Ok(None)
            }
            read => read.map(Some),
        }
    }

    /// Notes the damage of a file that is kept twice. Its reader fails only if neither is whole.
    fn note_pair<T>(
        &mut self,
        read: store::Result<(T, Option<StoreError>)>,
        spare: Option<PathBuf>,
    ) -> store::Result<Option<T>> {
        let Some((value, flaw)) = self.note(read)? else {
            let lost = |spare| (spare, "this spare copy cannot be used either".into());
            self.found.extend(spare.map(lost));
            return Ok(None);
        };
        self.note(flaw.map_or(Ok(()), Err))?;
        Ok(Some(value))
    }

    fn manifest(&mut self) -> store::Result<Option<Manifest>> {
        let [first, spare] = layout::mirrored(self.job, layout::MANIFEST);
        let manifest = self.note_pair(Manifest::read(self.job), Some(spare))?;
        // A new job has the spare copy first, and a crash may have come in between.
        if manifest.is_some() && !first.exists() && !claim::has_work(self.job)? {
            self.found.remove(&first);
        }
        Ok(manifest)
    }

    fn levels(&mut self, manifest: &Manifest) -> store::Result<()> {
        let [_, spare] = layout::mirrored(self.job, layout::LEVELS);
        let spare = (manifest.levels.length <= SMALL_BYTES).then_some(spare);
        let source = self.note_pair(read_levels(self.job, &manifest.levels), spare)?;
        let best = self.job.join(layout::BEST);
        if let Some(source) = source.filter(|_| self.is_wanted(&best)) {
            let config = manifest.config().unwrap_or_default();
            self.note(views::check_best(&best, &source.numbered_by(&config)))?;
        }
        Ok(())
    }

    fn records(&mut self, manifest: &Manifest) -> store::Result<()> {
        if self.is_wanted(&self.job.join(layout::RECORDS)) {
            let lines =
                journal::each_line(self.job, manifest.records_length, |line| line.map(drop));
            self.note(lines)?;
        }
        Ok(())
    }

    fn open_level(&mut self, number: usize) -> store::Result<()> {
        let folder = layout::level_folder(self.job, number);
        let [_, spare] = layout::mirrored(&folder, layout::CHECKPOINT);
        let read = Checkpoint::read_either(self.job, number);
        let Some(checkpoint) = self.note_pair(read, Some(spare))? else {
            return Ok(());
        };
        self.note(views::check_record(
            &folder.join(layout::RECORD),
            &checkpoint.record,
        ))?;
        let snapshot = &checkpoint.snapshot;
        for (name, part) in snapshot.sections.tables().flat_map(|table| table.parts()) {
            if self.is_wanted(&folder.join(name)) {
                self.note(snapshot.files.check_blocks(&part, &folder, &|| false))?;
            }
        }
        Ok(())
    }
}
