"""Element data, bond detection, species, mixtures and packed boxes."""
