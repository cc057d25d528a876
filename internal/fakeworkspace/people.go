package fakeworkspace

import (
	"strconv"
	"strings"
)

// addPeople adds simulated users with distinct addresses, and returns their ids.
func (w *Workspace) addPeople(n int) []int64 {
	ids := make([]int64, n)
	for i := range ids {
		// The two lists have coprime lengths, so a name comes back only after every pair has been used.
		given, family := givenNames[i%len(givenNames)], familyNames[i%len(familyNames)]
		local := strings.ToLower(given + "." + family)
		if round := i / (len(givenNames) * len(familyNames)); round > 0 {
			local += strconv.Itoa(round + 1)
		}
		ids[i] = w.AddUser(User{UserName: local + "@" + mailDomain, DisplayName: given + " " + family})
	}
	return ids
}
