"""The published mechanisms that come with Cantera, by the names under which it finds them."""

GRI = "gri30.yaml"
ALZUETA = "example_data/ammonia-CO-H2-Alzueta-2023.yaml"
NUIG = "example_data/n-hexane-NUIG-2015.yaml"
REITZ = "nDodecane_Reitz.yaml"
TITLES = {
    GRI: "GRI-Mech 3.0",
    ALZUETA: "Alzueta 2023",
    NUIG: "NUIG 2015",
    REITZ: "n-dodecane (Reitz)",
}
