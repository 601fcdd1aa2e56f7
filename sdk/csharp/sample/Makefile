rally.exe: $(wildcard *.cs)
	mcs -optimize -r:System.Net.Http -out:$@ $^
