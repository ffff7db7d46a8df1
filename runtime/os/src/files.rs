//! Who may read a file.

use std::fs::{DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

const PRIVATE_FILE: u32 = 0o600;
const PRIVATE_FOLDER: u32 = 0o700;

/// The permissions of a file that only its owner may read.
pub fn private_file() -> Permissions {
    Permissions::from_mode(PRIVATE_FILE)
}

/// The permissions of a file that is as open as the user's other new files.
pub fn shared_file() -> Permissions {
    Permissions::from_mode(0o666)
}

/// The permissions of a folder that only its owner may enter.
pub fn private_folder() -> Permissions {
    Permissions::from_mode(PRIVATE_FOLDER)
}

/// Opens a file to add to its end. If it has to be made, only its owner may read it.
pub fn append_privately(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).mode(PRIVATE_FILE).open(path)
}

/// A temporary folder that all of this user's Yam processes share, and that no other user can enter.
pub fn users_own_folder() -> io::Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let folder = std::env::temp_dir().join(format!("yam-{user}"));
    let made = DirBuilder::new().mode(PRIVATE_FOLDER).create(&folder);
    let found = folder.symlink_metadata().or_else(|error| made.and(Err(error)))?;
    // Anyone can make a folder of that name first.
    if !found.is_dir() || found.uid() != user || found.mode() & 0o077 != 0 {
        let message = format!("{} is not a folder that only you can enter", folder.display());
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
    }
    Ok(folder)
}
