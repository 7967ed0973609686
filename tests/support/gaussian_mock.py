"""A mock `g16` script, which writes a log for an input file.

Its energy is -1 Hartree per atom, its forces are minus the positions, and one atom never converges.
"""

MOCK_G16_SOURCE = r"""
import pathlib, re, sys
job = pathlib.Path(sys.argv[1])
text = job.read_text()
rows = re.findall(r"^([HO])\S* (\S+) (\S+) (\S+)$", text, re.MULTILINE)
separator = " " + "-" * 60
lines = [" Entering Gaussian System, Link 0=g16"]
lines += [" Charge =  0 Multiplicity = " + re.search(r"^0 (\d)", text, re.MULTILINE)[1]]
lines += [" Input orientation:", separator, " Center", " Number", separator]
lines += [f" {i} {dict(H=1, O=8)[s]} 0 {x} {y} {z}" for i, (s, x, y, z) in enumerate(rows, 1)]
lines += [separator, " Standard basis: 6-31G(d,p) (6D, 7F)"]
lines += [" >>>>>>>>>> Convergence criterion not met."] * (len(rows) == 1)
lines += [f" SCF Done:  E(UMN15) =  -{len(rows)}.000000000     A.U. after 5 cycles"]
lines += [" S**2 before annihilation     1.7500,   after     0.7500"]
lines += [" Center     Atomic                   Forces (Hartrees/Bohr)", " Number", separator]
lines += [" 1 1 " + "".join(f"{-float(v):15.9f}" for v in row[1:]) for row in rows]
lines += [separator, " Normal termination of Gaussian 16", ""]
job.with_suffix(".log").write_text("\n".join(lines))
"""
