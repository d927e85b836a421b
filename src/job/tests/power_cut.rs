//! A model of what a disk has promised to keep, and of what a power cut may leave of the rest.
//!
//! A file's bytes last once the file is synced, and a name once its folder is. Of the changes
//! since, any may be lost, in any order; only a rename is all or nothing.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use fastrand::Rng;

/// How much of what was not synced is lost.
#[derive(Clone, Copy, Debug)]
pub enum Loss {
    /// As when only the process is killed.
    Nothing,
    Everything,
    Some {
        seed: u64,
    },
}

type Names = BTreeMap<OsString, usize>;

/// Gives each name a node, or takes it away.
type Change = Vec<(OsString, Option<usize>)>;

enum Node {
    File {
        bytes: Vec<u8>,
        synced: Vec<u8>,
    },
    Folder {
        names: Names,
        synced: Names,
        changes: Vec<Change>,
    },
}

impl Node {
    fn folder() -> Self {
        Self::Folder {
            names: Names::new(),
            synced: Names::new(),
            changes: Vec::new(),
        }
    }
}

/// Paths are relative to the first node, a folder that is durable already.
pub struct Disk(Vec<Node>);

impl Disk {
    pub fn new() -> Self {
        Self(vec![Node::folder()])
    }

    fn find(&self, path: &Path) -> Option<usize> {
        path.iter().try_fold(0, |at, name| match &self.0[at] {
            Node::Folder { names, .. } => names.get(name).copied(),
            Node::File { .. } => None,
        })
    }

    fn node(&mut self, path: &Path) -> &mut Node {
        let at = self.find(path).expect("the model knows every name");
        &mut self.0[at]
    }

    pub fn has(&self, path: &Path) -> bool {
        self.find(path).is_some()
    }

    /// The paths are in one folder.
    fn change(&mut self, paths: &[(&Path, Option<usize>)]) {
        let Node::Folder { names, changes, .. } = self.node(paths[0].0.parent().unwrap()) else {
            panic!("a file has no names");
        };
        let named = |&(path, node): &(&Path, _)| (path.file_name().unwrap().to_owned(), node);
        let change = paths.iter().map(named).collect();
        apply(&change, names);
        changes.push(change);
    }

    fn add(&mut self, path: &Path, node: Node) {
        self.0.push(node);
        self.change(&[(path, Some(self.0.len() - 1))]);
    }

    pub fn create(&mut self, path: &Path) {
        let (bytes, synced) = Default::default();
        self.add(path, Node::File { bytes, synced });
    }

    pub fn create_folder(&mut self, path: &Path) {
        if !self.has(path) {
            self.add(path, Node::folder());
        }
    }

    pub fn rename(&mut self, from: &Path, to: &Path) {
        self.change(&[(from, None), (to, self.find(from))]);
    }

    pub fn remove(&mut self, path: &Path) {
        self.change(&[(path, None)]);
    }

    pub fn bytes(&mut self, path: &Path) -> &mut Vec<u8> {
        match self.node(path) {
            Node::File { bytes, .. } => bytes,
            Node::Folder { .. } => panic!("a folder has no bytes"),
        }
    }

    pub fn sync(&mut self, path: &Path) {
        match self.node(path) {
            Node::File { bytes, synced } => synced.clone_from(bytes),
            Node::Folder {
                names,
                synced,
                changes,
            } => {
                synced.clone_from(names);
                changes.clear();
            }
        }
    }

    /// Fills the real folder `target` with what is left after `loss`.
    pub fn leave(&self, loss: Loss, target: &Path) {
        match loss {
            Loss::Nothing => self.write(0, target, &mut |count| count),
            Loss::Everything => self.write(0, target, &mut |_| 0),
            Loss::Some { seed } => {
                let mut rng = Rng::with_seed(seed);
                self.write(0, target, &mut |count| rng.usize(..=count));
            }
        }
    }

    /// `kept` says how many last, of so many bytes or changes.
    fn write(&self, at: usize, path: &Path, kept: &mut dyn FnMut(usize) -> usize) {
        match &self.0[at] {
            Node::File { bytes, synced } => {
                let left = match bytes.strip_prefix(synced.as_slice()) {
                    Some(added) => &bytes[..synced.len() + kept(added.len())],
                    None => [synced, bytes][kept(1)],
                };
                fs::write(path, left).unwrap();
            }
            Node::Folder {
                synced, changes, ..
            } => {
                let mut names = synced.clone();
                for change in changes.iter().filter(|_| kept(1) == 1) {
                    apply(change, &mut names);
                }
                fs::create_dir_all(path).unwrap();
                for (name, node) in names {
                    self.write(node, &path.join(name), kept);
                }
            }
        }
    }
}

fn apply(change: &Change, names: &mut Names) {
    for (name, node) in change {
        match node {
            Some(node) => names.insert(name.clone(), *node),
            None => names.remove(name),
        };
    }
}
