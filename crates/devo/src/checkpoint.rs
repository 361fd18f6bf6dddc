//! The checkpoint file: a line with the format's name and version, a digest, then the settings and
//! the state in postcard's encoding, which keeps every bit of every float.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use crate::Error;
use crate::atomic_write::{NOT_REGULAR_FILE, write_atomically};
use crate::state::State;

const NAME: &str = "devo checkpoint ";
/// Raise this, and add a migration, whenever the state or the recorded settings change.
const VERSION: &str = "2";
/// Version 1 has the same encoding, but no settings whose names start with these.
const VERSION_2_PREFIXES: [&str; 5] =
    ["simulation's ", "genome's ", "trials' ", "fit's ", "interpreter's "];
const MAX_BYTES: u64 = 4 << 30;
const TOO_LARGE: &str = "a checkpoint is at most 4 GiB";

type Description = [(String, String)];

/// FNV-1a.
pub(crate) fn digest(bytes: impl IntoIterator<Item = u8>) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, step)
}

pub(crate) fn save(path: &Path, description: &Description, state: &State) -> io::Result<()> {
    let body = postcard::to_allocvec(&(description, state)).map_err(io::Error::other)?;
    let checksum = digest(body.iter().copied()).to_le_bytes();
    let bytes = [NAME.as_bytes(), VERSION.as_bytes(), b"\n", &checksum, &body].concat();
    if bytes.len() as u64 > MAX_BYTES {
        return Err(io::Error::other(TOO_LARGE));
    }
    write_atomically(path, &bytes)
}

/// The state in the file, or `None` if there is no file yet, or an empty one. A right digest
/// only shows that the bytes are as someone wrote them, so the state must also be one that `fits`.
pub(crate) fn load(
    path: &Path,
    given: &Description,
    fits: impl Fn(&State) -> bool,
) -> Result<Option<State>, Error> {
    let failed = |cause| Error::Io { path: path.into(), cause };
    let refused = |cause: &str| Error::Checkpoint { path: path.into(), cause: cause.into() };
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(failed(error)),
        Ok(file) if !file.is_file() => return Err(refused(NOT_REGULAR_FILE)),
        Ok(file) if file.len() == 0 => return Ok(None),
        Ok(file) if file.len() > MAX_BYTES => return Err(refused(TOO_LARGE)),
        Ok(_) => {}
    }
    let (mut file, mut bytes) = (File::open(path).map_err(failed)?, Vec::new());
    (&file).take(NAME.len() as u64).read_to_end(&mut bytes).map_err(failed)?;
    if bytes != NAME.as_bytes() {
        return Err(refused("this is not a checkpoint"));
    }
    bytes.clear();
    file.read_to_end(&mut bytes).map_err(failed)?;
    let damaged = || refused("the checkpoint is damaged or cut short");
    let end = bytes.iter().take(10).position(|&byte| byte == b'\n').ok_or_else(damaged)?;
    let version = bytes[..end].escape_ascii().to_string();
    if bytes[..end].ends_with(b"\r") {
        return Err(refused("the checkpoint is binary, and its line ends were converted as text"));
    } else if version != "1" && version != VERSION {
        return Err(refused(&format!("the checkpoint has version {version}, not 1 or {VERSION}")));
    }
    let (sum, body) = bytes[end + 1..].split_first_chunk().ok_or_else(damaged)?;
    if u64::from_le_bytes(*sum) != digest(body.iter().copied()) {
        return Err(damaged());
    }
    let (stored, state): (Vec<_>, _) = postcard::from_bytes(body).map_err(|_| damaged())?;
    let stored = if version == "1" { migrate_version_1(stored, given) } else { stored };
    match difference(&stored, given) {
        Some([name, stored, given]) => {
            Err(Error::OtherSearch { path: path.into(), name, stored, given })
        }
        None if fits(&state) => Ok(Some(state)),
        None => Err(damaged()),
    }
}

/// Converts a version 1 description. The settings that it could not record are taken from `given`,
/// and its instruction set is dropped.
fn migrate_version_1(
    mut stored: Vec<(String, String)>,
    given: &Description,
) -> Vec<(String, String)> {
    let is_migrated = |name: &str| {
        name == "instruction set"
            || VERSION_2_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    };
    stored.retain(|(name, _)| !is_migrated(name));
    stored.extend(given.iter().filter(|(name, _)| is_migrated(name)).cloned());
    stored
}

/// The first name whose values differ, with both.
fn difference(stored: &Description, given: &Description) -> Option<[String; 3]> {
    let [old, new] = [stored, given].map(|description| {
        let mut values = HashMap::<_, Vec<_>>::new();
        for (name, value) in description {
            values.entry(name).or_default().push(value.as_str());
        }
        values
    });
    let (name, _) = given.iter().chain(stored).find(|(name, _)| old.get(name) != new.get(name))?;
    let show = |values: Option<&Vec<&str>>| values.map_or("left out".into(), |v| v.join(" and "));
    Some([name.clone(), show(old.get(name)), show(new.get(name))])
}
