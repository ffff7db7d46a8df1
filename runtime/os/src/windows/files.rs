//! A file has the access rights of its folder. The user's profile, with its temporary folder, is closed to other users.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

pub fn make_private(path: &Path) -> io::Result<()> {
    path.metadata().map(drop)
}

pub fn temporary_file_in(folder: &Path, _is_private: bool) -> io::Result<NamedTempFile> {
    NamedTempFile::new_in(folder)
}

pub fn short_temporary_folder() -> PathBuf {
    std::env::temp_dir()
}

pub fn private_temporary_folder(prefix: &str) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix(prefix).tempdir()
}

pub fn append_privately(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(path)
}

pub fn users_own_folder() -> io::Result<PathBuf> {
    // `TEMP` may name a folder that all users share.
    let own = std::env::var_os("LOCALAPPDATA").ok_or_else(|| io::Error::other("LOCALAPPDATA is not set"))?;
    let folder = Path::new(&own).join("yam");
    std::fs::create_dir_all(&folder).map(|()| folder)
}
