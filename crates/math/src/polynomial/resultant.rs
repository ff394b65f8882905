//! The resultant of two polynomials in one of their variables, which is zero where they have a common root in it.

use super::Multivariate;
use crate::pivot::Tableau;
use crate::{Control, Result};

impl Multivariate {
    /// Up to sign: the determinant of Sylvester's matrix, by Bareiss's elimination.
    ///
    /// Nothing if the matrix has more than `most_rows`, or an entry grows past `most_size`.
    pub fn resultant(
        &self,
        other: &Multivariate,
        variable: usize,
        (most_rows, most_size): (usize, usize),
        control: &Control,
    ) -> Result<Option<Multivariate>> {
        let a = self.coefficients_in(variable);
        let b = other.coefficients_in(variable);
        let size = a.len() + b.len() - 2;
        if size > most_rows {
            return Ok(None);
        }
        let mut rows = Vec::with_capacity(size);
        for (own, other) in [(&a, &b), (&b, &a)] {
            for shift in 0..other.len() - 1 {
                let mut row = vec![Multivariate::ZERO; size + 1];
                row[shift..shift + own.len()].clone_from_slice(own);
                rows.push(row);
            }
        }

        // A row is dropped once it has been used, as only the last pivot matters.
        let mut tableau = Tableau::new(rows, size);
        for unknown in 0..size {
            let column = tableau
                .column_of(unknown)
                .expect("each unknown is eliminated once");
            let Some(row) = (0..tableau.rows()).find(|&row| !tableau.entry(row, column).is_zero())
            else {
                return Ok(Some(Multivariate::ZERO));
            };
            tableau.eliminate(row, column, control)?;
            tableau.remove_row(row);

            let mut entries = (0..tableau.rows()).flat_map(|row| tableau.entries(row));
            if entries.any(|entry| entry.size() > most_size) {
                return Ok(None);
            }
        }
        Ok(Some(tableau.determinant().clone()))
    }
}
