mod logit;
mod scripts;
