<pnml><net id="queue"><token id="Default"/><definition id="speed" expression="2.5"/>
<place id="free"><initialMarking><value>Default,3</value></initialMarking><capacity><value>0</value></capacity></place>
<place id="busy"><capacity><value>4</value></capacity></place>
<transition id="come"><rate><value>#(free) / 2 + cap(busy)</value></rate><timed><value>true</value></timed>
<infiniteServer><value>true</value></infiniteServer></transition>
<transition id="go"><rate><value>1.0</value></rate><timed><value>false</value></timed>
<priority><value>2</value></priority><toolspecific tool="PIPE" rateDefinition="speed"/></transition>
<arc id="a" source="free" target="come"><inscription><value>Default,1</value></inscription><type value="normal"/></arc>
<arc id="b" source="come" target="busy"/><arc id="c" source="busy" target="go"/>
<arc id="d" source="go" target="free"><inscription><value>Default,ceil(#(busy@Default) / 2)</value></inscription></arc>
</net></pnml>
