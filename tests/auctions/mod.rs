mod claims;
mod efficiency;
mod patience;
mod scripts;
