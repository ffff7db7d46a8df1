//! Reading text and replacing files, the same way everywhere.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use yam_os::files;

use crate::Problem;

/// The largest file that Yam reads as text.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

/// Reads UTF-8, or UTF-16 that starts with a byte-order mark.
pub fn read_text(path: &Path) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(&read_bytes(path)?) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(io::Error::other("it is not UTF-8 text; save it as UTF-8")),
    }
}

/// For a log that Yam wrote, which may have been cut off anywhere.
pub fn read_text_lossily(path: &Path) -> io::Result<String> {
    Ok(decode(&read_bytes(path)?))
}

/// Takes bytes for UTF-8, unless a byte-order mark says otherwise. What is malformed becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}

pub fn too_large() -> io::Error {
    io::Error::other(format!("it is larger than {} MB; split it", MAX_FILE_BYTES >> 20))
}

/// Who may read a file, and whether it must survive a power cut.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Shared,
    /// Mode 0600, and on the disk before the call returns.
    Private,
}

/// Replaces the file in one step, so that a reader or a crash never meets half of it.
pub fn replace(path: &Path, content: impl AsRef<[u8]>, keep: Keep) -> Result<(), Problem> {
    replace_with(path, keep, |file| file.write_all(content.as_ref()))
}

pub fn replace_with(
    path: &Path,
    keep: Keep,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<(), Problem> {
    stage(path, keep, write)?.commit()
}

/// A file's new content, written in full but not yet in its place.
pub struct Staged {
    temporary: NamedTempFile,
    path: PathBuf,
    keep: Keep,
}

pub fn staged(path: &Path, content: &str) -> Result<Staged, Problem> {
    stage(path, Keep::Shared, |file| file.write_all(content.as_bytes()))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn stage(
    path: &Path,
    keep: Keep,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<Staged, Problem> {
    let attempt = || {
        fs::create_dir_all(folder_of(path))?;
        let temporary = files::temporary_file_in(folder_of(path), keep == Keep::Private)?;
        let mut buffered = BufWriter::with_capacity(1 << 18, temporary.as_file());
        write(&mut buffered)?;
        buffered.flush()?;
        drop(buffered);
        if keep == Keep::Private {
            temporary.as_file().sync_data()?;
        }
        Ok(Staged { temporary, path: path.to_owned(), keep })
    };
    attempt().map_err(|error| Problem::cannot_write(path, &error))
}

impl Staged {
    pub fn commit(self) -> Result<(), Problem> {
        let Self { temporary, path, keep } = self;
        let attempt = || {
            temporary.persist(&path)?;
            if keep == Keep::Private { File::open(folder_of(&path))?.sync_all() } else { Ok(()) }
        };
        attempt().map_err(|error| Problem::cannot_write(&path, &error))
    }
}
