//! Who may read a file.

use std::fs::{DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

const PRIVATE_FILE: u32 = 0o600;
const PRIVATE_FOLDER: u32 = 0o700;

/// The longest temporary folder in which Chromium's socket still has a path that the system takes.
const LONGEST_TEMPORARY_FOLDER: usize = 36;

/// Lets only its owner read the file, or enter the folder.
pub fn make_private(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(if path.is_dir() { PRIVATE_FOLDER } else { PRIVATE_FILE }))
}

/// A temporary file that only its owner may read, or else one that is as open as the user's other new files.
pub fn temporary_file_in(folder: &Path, is_private: bool) -> io::Result<NamedTempFile> {
    let mode = if is_private { PRIVATE_FILE } else { 0o666 };
    tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder)
}

/// The system's folder for temporary files, or `/tmp` if that is too long to hold a socket.
pub fn short_temporary_folder() -> PathBuf {
    let usual = std::env::temp_dir();
    if usual.as_os_str().len() <= LONGEST_TEMPORARY_FOLDER || !Path::new("/tmp").is_dir() {
        usual
    } else {
        "/tmp".into()
    }
}

/// A new temporary folder that only its owner may enter, and that can hold a socket.
pub fn private_temporary_folder(prefix: &str) -> io::Result<TempDir> {
    let permissions = Permissions::from_mode(PRIVATE_FOLDER);
    tempfile::Builder::new().prefix(prefix).permissions(permissions).tempdir_in(short_temporary_folder())
}

/// Opens a file to add to its end. If it has to be made, only its owner may read it.
pub fn append_privately(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).mode(PRIVATE_FILE).open(path)
}

/// A temporary folder that all of this user's Yam processes share, and that no other user can enter.
pub fn users_own_folder() -> io::Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let folder = short_temporary_folder().join(format!("yam-{user}"));
    let made = DirBuilder::new().mode(PRIVATE_FOLDER).create(&folder);
    let found = folder.symlink_metadata().or_else(|error| made.and(Err(error)))?;
    // Anyone can make a folder of that name first.
    if !found.is_dir() || found.uid() != user || found.mode() & 0o077 != 0 {
        let message =
            format!("{} is not a folder that only you can enter; move it away, or set TMPDIR", folder.display());
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
    }
    Ok(folder)
}
